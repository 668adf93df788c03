package com.example.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.List;

/** A node that keeps partitions. A list of them is a map's plan, and then its status. */
record Home(String id, String host, int port) {
  static Home of(ShuffleNode node) {
    return new Home(node.id(), node.host(), Integer.parseInt(new String(node.metadata(), UTF_8)));
  }

  static byte[] encode(List<Home> homes) {
    StringBuilder text = new StringBuilder();
    homes.forEach(home -> text.append(home.id + " " + home.host + " " + home.port + "\n"));
    return text.toString().getBytes(UTF_8);
  }

  static List<Home> decode(byte[] plan) {
    return new String(plan, UTF_8)
        .lines()
        .map(line -> line.split(" ", -1))
        .map(words -> new Home(words[0], words[1], Integer.parseInt(words[2])))
        .toList();
  }

  static <T> T choose(List<T> homes, int partition) {
    return homes.get(partition % homes.size());
  }

  /** A call for one map's piece of one partition. */
  HttpURLConnection call(ShuffleJob job, int partition, int map, int attempt) throws IOException {
    String path = "/%s/%d_%d_%d".formatted(job.applicationId(), partition, map, attempt);
    HttpURLConnection call =
        (HttpURLConnection) URI.create("http://" + this + path).toURL().openConnection();
    int timeout = Integer.parseInt(job.settings().get("push.timeout-ms").orElse("60000"));
    call.setConnectTimeout(timeout);
    call.setReadTimeout(timeout);
    call.setRequestProperty(PushService.SIGNATURE, PushService.sign(job.secret(), path));
    return call;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
