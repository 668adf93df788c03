package dev.heddle.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.shuffle.fetch.Body;
import dev.heddle.shuffle.fetch.Fault;
import dev.heddle.shuffle.fetch.Fetch;
import dev.heddle.shuffle.fetch.FetchSettings;
import dev.heddle.shuffle.fetch.Partition;
import dev.heddle.shuffle.fetch.Sink;
import dev.heddle.shuffle.format.Index;
import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.spi.contract.AuxiliaryServiceContract;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

class ShuffleServiceTest extends AuxiliaryServiceContract {
  private static final byte[] SECRET = "sesame".getBytes(UTF_8);

  @Override
  protected AuxiliaryService newService() {
    return new ShuffleService();
  }

  @Override
  protected byte[] data() {
    return SECRET;
  }

  @Override
  protected void assertServes(byte[] metadata, ServiceApplication application) throws Exception {
    assertThat(fetch(metadata, application)).isEqualTo("fetched");
  }

  @Override
  protected void assertRefuses(byte[] metadata, ServiceApplication application) throws Exception {
    assertThat(fetch(metadata, application)).contains("does not know the application");
  }

  private static String fetch(byte[] metadata, ServiceApplication application) throws Exception {
    Path folder =
        Files.createDirectories(application.localFolders().get(0).resolve(OutputFile.FOLDER));
    try (OutputStream out = Files.newOutputStream(folder.resolve("empty.out"))) {
      OutputFile.writeHeader(out);
      OutputFile.writeIndex(new Index(1), out);
    }
    CompletableFuture<String> outcome = new CompletableFuture<>();
    Sink<String> sink =
        new Sink<>() {
          @Override
          public Delivery receive(String name, Segment segment, Body body) throws IOException {
            outcome.complete("fetched");
            throw new IOException("that is enough");
          }

          @Override
          public void failed() {}

          @Override
          public void lost(String name, String cause, Fault fault) {
            outcome.complete(cause);
          }
        };
    Partition partition = new Partition(application.id(), SECRET, 1, 0);
    try (Fetch<String> fetch =
        new Fetch<>(partition, new FetchSettings(1, 30_000, 30_000, 0), sink)) {
      fetch.offer(0, "empty", "127.0.0.1", Wire.port(metadata), "empty");
      return outcome.get();
    }
  }
}
