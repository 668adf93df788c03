package com.example.push;

import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.zip.GZIPInputStream;

/** Collects a partition's pieces from their homes, which is mostly the reducer's own node. */
final class PushConsumer implements ShuffleConsumer {
  private final ConsumerContext task;
  private final BlockingQueue<MapOutput> offers = new LinkedBlockingQueue<>();
  private final Map<Integer, Path> pieces = new HashMap<>();
  private RecordReader merge;

  PushConsumer(ConsumerContext task) {
    this.task = task;
  }

  @Override
  public void offer(MapOutput output) {
    offers.add(output);
  }

  @Override
  public RecordReader merged() throws IOException, InterruptedException {
    while (pieces.size() < task.job().maps()) {
      MapOutput output = offers.take();
      if (!pieces.containsKey(output.map())) {
        collect(output);
      }
    }
    merge = new PieceMerge(pieces.values(), task.keyOrder());
    return merge;
  }

  @Override
  public void close() throws IOException {
    if (merge != null) {
      merge.close();
    }
    for (Path piece : pieces.values()) {
      Files.deleteIfExists(piece);
    }
  }

  private void collect(MapOutput output) throws IOException {
    Home home = Home.choose(Home.decode(output.status()), task.partition());
    Path piece = task.scratchFolder().resolve("piece-" + output.map());
    HttpURLConnection call =
        home.call(task.job(), task.partition(), output.map(), output.attempt());
    String failure = "cannot get map " + output.map() + " from " + home + ": ";
    try {
      if (call.getResponseCode() != HttpURLConnection.HTTP_OK) {
        task.reportLost(output, failure + "it answered " + call.getResponseCode(), false);
        return;
      }
    } catch (IOException e) {
      task.reportLostAt(output, home.id(), failure + e);
      return;
    }
    try (InputStream in = new GZIPInputStream(call.getInputStream())) {
      Files.copy(in, piece);
      pieces.put(output.map(), piece);
    } catch (IOException e) {
      Files.deleteIfExists(piece);
      task.reportLost(output, failure + e, false);
    }
  }
}
