package com.example.notes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.contract.AuxiliaryServiceContract;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

class NoteServiceTest extends AuxiliaryServiceContract {
  @Override
  protected AuxiliaryService newService() {
    return new NoteService();
  }

  @Override
  protected byte[] data() {
    return "sesame".getBytes(UTF_8);
  }

  @Override
  protected void assertServes(byte[] metadata, ServiceApplication application) throws IOException {
    Path folder = Files.createDirectories(application.localFolders().get(0));
    Files.writeString(folder.resolve("note"), application.id());
    try (InputStream in = call(metadata, application, "sesame").getInputStream()) {
      assertThat(in).hasContent(application.id());
    }
    assertThat(call(metadata, application, "barley").getResponseCode()).isEqualTo(403);
  }

  @Override
  protected void assertRefuses(byte[] metadata, ServiceApplication application) throws IOException {
    assertThat(call(metadata, application, "sesame").getResponseCode()).isEqualTo(403);
  }

  private static HttpURLConnection call(byte[] metadata, ServiceApplication application, String key)
      throws IOException {
    URI uri =
        URI.create("http://localhost:" + new String(metadata, UTF_8) + "/" + application.id());
    HttpURLConnection call = (HttpURLConnection) uri.toURL().openConnection();
    call.setRequestProperty("Note-Key", key);
    return call;
  }
}
