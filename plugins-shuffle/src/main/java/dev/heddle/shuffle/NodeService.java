package dev.heddle.shuffle;

import dev.heddle.shuffle.format.Wire;
import dev.heddle.shuffle.serve.Layout;
import dev.heddle.shuffle.serve.ServerSettings;
import dev.heddle.shuffle.serve.ShuffleServer;
import dev.heddle.shuffle.serve.UserFolder;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A shuffle server as an auxiliary service. Netty is loaded only when one starts. */
abstract class NodeService implements AuxiliaryService {
  private @Nullable ShuffleServer server;

  abstract Layout layout();

  abstract String portKey();

  abstract byte[] secret(byte[] serviceData);

  @Override
  public final byte[] start(ServiceContext context) throws IOException {
    ServerSettings settings = ServerSettings.read(context.settings(), portKey(), layout());
    server = new ShuffleServer(layout(), settings);
    int port = server.listen(context.bindAddress(), context.stateFolder());
    return settings.tls() == null
        ? Wire.metadata(port)
        : Wire.metadata(port, settings.tls().fingerprint());
  }

  @Override
  public final void applicationStarted(ServiceApplication application) {
    List<UserFolder> folders =
        application.localFolders().stream()
            .map(folder -> UserFolder.of(folder, application.user()))
            .toList();
    Objects.requireNonNull(server).add(application.id(), secret(application.data()), folders);
  }

  @Override
  public final void applicationStopped(String applicationId) {
    Objects.requireNonNull(server).remove(applicationId);
  }

  @Override
  public final void stop() {
    if (server != null) {
      server.close();
    }
  }
}
