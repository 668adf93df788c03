package com.example.push;

import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/**
 * Sends each partition to its home as it is written. A piece is records, each two lengths and then
 * the bytes, and a last length of -1. Gzip gives it a checksum.
 */
final class PushWriter implements ShuffleWriter {
  private final WriterContext task;
  private final List<Home> homes;
  private int partition = -1;
  private HttpURLConnection call;
  private DataOutputStream out;

  PushWriter(WriterContext task) {
    this.task = task;
    homes = Home.decode(task.plan());
  }

  /** Those that it skips are sent too, empty, so that a reducer can tell them from lost ones. */
  @Override
  public void startPartition(int next) throws IOException {
    while (partition < next) {
      endPartition();
      partition++;
      call = Home.choose(homes, partition).call(task.job(), partition, task.map(), task.attempt());
      call.setRequestMethod("PUT");
      call.setDoOutput(true);
      call.setChunkedStreamingMode(0);
      out =
          new DataOutputStream(
              new BufferedOutputStream(new GZIPOutputStream(call.getOutputStream())));
    }
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    out.writeInt(keyLength);
    out.writeInt(valueLength);
    out.write(key, keyOffset, keyLength);
    out.write(value, valueOffset, valueLength);
  }

  @Override
  public byte[] commit() throws IOException {
    startPartition(task.partitions() - 1);
    endPartition();
    return task.plan();
  }

  /** No reducer asks for the pieces of an attempt that failed, and they go when the job ends. */
  @Override
  public void close() {
    if (out != null) {
      call.disconnect();
    }
  }

  private void endPartition() throws IOException {
    if (out != null) {
      out.writeInt(-1);
      out.close();
      if (call.getResponseCode() != HttpURLConnection.HTTP_NO_CONTENT) {
        throw new IOException(call.getURL() + " answered " + call.getResponseCode());
      }
      out = null;
      task.count("PUSHED_PIECES", 1);
    }
  }
}
