package com.example.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Keeps what is {@code PUT} at {@code /APPLICATION/PIECE} for a later {@code GET}, until the
 * application ends. The pieces lie in the service's own folder, where no user can plant a link.
 */
public final class PushService implements AuxiliaryService {
  static final String NAME = "push_shuffle";
  static final String SIGNATURE = "Push-Signature";

  private final Map<String, byte[]> secrets = new ConcurrentHashMap<>();
  private Path folder;
  private ExecutorService threads;
  private HttpServer server;

  static String sign(byte[] secret, String path) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(secret, "HmacSHA256"));
      return HexFormat.of().formatHex(mac.doFinal(path.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String name() {
    return NAME;
  }

  /** Running jobs know the port, so it is the same after a restart. */
  @Override
  public byte[] start(ServiceContext context) throws IOException {
    folder = context.stateFolder();
    Path portFile = folder.resolve("port");
    int port = Files.exists(portFile) ? Integer.parseInt(Files.readString(portFile)) : 0;
    threads = Executors.newFixedThreadPool(32);
    server = HttpServer.create(new InetSocketAddress(context.bindAddress(), port), 0);
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
    byte[] metadata = Integer.toString(server.getAddress().getPort()).getBytes(UTF_8);
    Files.write(portFile, metadata);
    return metadata;
  }

  @Override
  public void applicationStarted(ServiceApplication application) throws IOException {
    Files.createDirectories(folder.resolve(application.id()));
    secrets.put(application.id(), application.data());
  }

  @Override
  public void applicationStopped(String applicationId) throws IOException {
    if (secrets.remove(applicationId) != null) {
      try (Stream<Path> pieces = Files.list(folder.resolve(applicationId))) {
        for (Path piece : pieces.toList()) {
          Files.delete(piece);
        }
      }
      Files.delete(folder.resolve(applicationId));
    }
  }

  @Override
  public void stop() {
    if (server != null) {
      server.stop(0);
    }
    if (threads != null) {
      threads.shutdownNow();
    }
  }

  private void serve(HttpExchange call) throws IOException {
    try (call) {
      String path = call.getRequestURI().getPath();
      byte[] secret = path.matches("/\\w+/\\w+") ? secrets.get(path.split("/", -1)[1]) : null;
      String signature = Objects.toString(call.getRequestHeaders().getFirst(SIGNATURE), "");
      if (secret == null
          || !MessageDigest.isEqual(
              signature.getBytes(UTF_8), sign(secret, path).getBytes(UTF_8))) {
        call.sendResponseHeaders(HttpURLConnection.HTTP_FORBIDDEN, -1);
        return;
      }
      Path piece = folder.resolve(path.substring(1));
      if (call.getRequestMethod().equals("PUT")) {
        Files.copy(call.getRequestBody(), piece, StandardCopyOption.REPLACE_EXISTING);
        call.sendResponseHeaders(HttpURLConnection.HTTP_NO_CONTENT, -1);
      } else if (Files.exists(piece)) {
        call.sendResponseHeaders(HttpURLConnection.HTTP_OK, Files.size(piece));
        Files.copy(piece, call.getResponseBody());
      } else {
        call.sendResponseHeaders(HttpURLConnection.HTTP_NOT_FOUND, -1);
      }
    }
  }
}
