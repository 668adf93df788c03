package dev.heddle.bench.console;

import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Arrays;

/** A user who reads the ResourceManager's routes. A refusal is thrown. */
record Watcher(String address, String token) {
  JsonObject json(String path) {
    try (InputStream in = open(path)) {
      return Json.parse(in.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads an answer to its last byte, and keeps none. */
  void fetch(String path) {
    try (InputStream in = open(path)) {
      in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The milliseconds of that many calls, in ascending order. */
  double[] time(Route route, int calls) {
    if (!route.isWhole().test(json(route.path()))) {
      throw new IllegalStateException("the answer of " + route.path() + " is not whole");
    }
    double[] millis = new double[calls];
    for (int i = 0; i < calls; i++) {
      long start = System.nanoTime();
      fetch(route.path());
      millis[i] = (System.nanoTime() - start) / 1e6;
    }
    Arrays.sort(millis);
    return millis;
  }

  InputStream open(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + address + path).toURL().openConnection(Proxy.NO_PROXY);
    connection.setReadTimeout(60_000);
    connection.setRequestProperty("Authorization", "Bearer " + token);
    return connection.getInputStream();
  }
}
