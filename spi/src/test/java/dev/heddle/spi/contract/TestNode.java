package dev.heddle.spi.contract;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A node for a shuffle's tests: the real service, on loopback, with folders of its own. */
public final class TestNode implements ShuffleNode, AutoCloseable {
  private record Context(PluginSettings settings, InetAddress bindAddress, Path stateFolder)
      implements ServiceContext {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Application(String id, String user, byte[] data, List<Path> localFolders)
      implements ServiceApplication {}

  private final Path folder;
  private final Supplier<AuxiliaryService> services;
  private final PluginSettings settings;
  private final List<Application> applications = new ArrayList<>();
  private AuxiliaryService service;
  private byte[] metadata;

  /** Starts one, which is named after its folder. */
  public TestNode(Path folder, Supplier<AuxiliaryService> services, PluginSettings settings)
      throws Exception {
    this.folder = folder;
    this.services = services;
    this.settings = settings;
    restart();
  }

  @Override
  public String id() {
    return folder.getFileName().toString();
  }

  @Override
  public String host() {
    return InetAddress.getLoopbackAddress().getHostAddress();
  }

  /** What the service gave at its first start, as that is what running jobs know. */
  @Override
  public byte[] metadata() {
    return metadata.clone();
  }

  public AuxiliaryService service() {
    return service;
  }

  public Path folderOf(String applicationId) {
    return folder.resolve(applicationId);
  }

  public void startApplication(String id, byte[] data) throws Exception {
    Application application =
        new Application(id, "etl", data, List.of(Files.createDirectories(folderOf(id))));
    applications.add(application);
    service.applicationStarted(application);
  }

  /** Starts a new service on the same state, and tells it of the applications. */
  public void restart() throws Exception {
    close();
    service = services.get();
    Path state = Files.createDirectories(folder.resolve("state"));
    byte[] given = service.start(new Context(settings, InetAddress.getLoopbackAddress(), state));
    metadata = metadata == null ? given : metadata;
    for (Application application : applications) {
      service.applicationStarted(application);
    }
  }

  /** Stops the service, and keeps the folders. */
  @Override
  public void close() throws Exception {
    AuxiliaryService running = service;
    service = null;
    if (running != null) {
      running.stop();
    }
  }
}
