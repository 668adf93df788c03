package dev.heddle.nodemanager;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsServer;
import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A web server on loopback that counts what is asked of it. */
final class FileServer implements AutoCloseable {
  static final long MODIFIED = 1_700_000_000_000L;

  final List<String> requests = new CopyOnWriteArrayList<>();
  final CompletableFuture<Void> gate = new CompletableFuture<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;

  FileServer() throws IOException {
    this(HttpServer.create());
  }

  FileServer(HttpServer unbound) throws IOException {
    server = unbound;
    server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setExecutor(threads);
    server.start();
  }

  LocalResource serve(String path, HttpHandler handler) {
    server.createContext(
        path,
        call -> {
          requests.add(path);
          try (call) {
            handler.handle(call);
          }
        });
    return LocalResource.file(
        URI.create(
            (server instanceof HttpsServer ? "https" : "http")
                + "://localhost:"
                + server.getAddress().getPort()
                + path));
  }

  LocalResource serve(String path, byte[] content) {
    return serve(path, call -> send(call, content));
  }

  /** Answers only once the gate opens. */
  LocalResource serveLate(String path, byte[] content) {
    return serve(
        path,
        call -> {
          gate.join();
          send(call, content);
        });
  }

  static void send(HttpExchange call, byte[] content) throws IOException {
    call.getResponseHeaders().set("Last-Modified", "Tue, 14 Nov 2023 22:13:20 GMT");
    call.sendResponseHeaders(200, content.length);
    call.getResponseBody().write(content);
  }

  @Override
  public void close() {
    gate.complete(null);
    server.stop(0);
    threads.shutdown();
  }
}
