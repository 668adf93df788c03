package com.example.notes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Serves the file {@code note} that a container left in its application's local folder, at {@code
 * GET /APPLICATION}, until the application ends. It is a shuffle server in miniature. The service
 * data is a key that callers must send in the header {@code Note-Key}, and the metadata is the
 * port, in digits.
 */
public final class NoteService implements AuxiliaryService {
  private static final int MAX_NOTE_BYTES = 1 << 20;

  private final Map<String, ServiceApplication> applications = new ConcurrentHashMap<>();
  private Runnable closer = () -> {};

  @Override
  public String name() {
    return "notes";
  }

  @Override
  public byte[] start(ServiceContext context) throws IOException {
    int port = Integer.parseInt(context.settings().get("notes.port").orElse("0"));
    HttpServer server = HttpServer.create(new InetSocketAddress(context.bindAddress(), port), 0);
    closer = () -> server.stop(0);
    server.createContext("/", this::serve);
    server.start();
    return Integer.toString(server.getAddress().getPort()).getBytes(UTF_8);
  }

  @Override
  public void applicationStarted(ServiceApplication application) {
    if (application.data().length == 0) {
      throw new IllegalArgumentException("the service data must hold a key");
    }
    applications.put(application.id(), application);
  }

  @Override
  public void applicationStopped(String applicationId) {
    applications.remove(applicationId);
  }

  @Override
  public void stop() {
    closer.run();
  }

  private void serve(HttpExchange call) throws IOException {
    try (call) {
      ServiceApplication application =
          applications.get(call.getRequestURI().getPath().substring(1));
      String key = Objects.toString(call.getRequestHeaders().getFirst("Note-Key"), "");
      if (application == null || !MessageDigest.isEqual(application.data(), key.getBytes(UTF_8))) {
        call.sendResponseHeaders(403, -1);
        return;
      }
      for (Path folder : application.localFolders()) {
        // The node may be root and the folder is the user's, so a link is never followed.
        Path note = folder.resolve("note");
        if (Files.isRegularFile(note, LinkOption.NOFOLLOW_LINKS)) {
          try (InputStream in = Files.newInputStream(note, LinkOption.NOFOLLOW_LINKS)) {
            call.sendResponseHeaders(200, 0);
            call.getResponseBody().write(in.readNBytes(MAX_NOTE_BYTES));
          }
          return;
        }
      }
      call.sendResponseHeaders(404, -1);
    }
  }
}
