package dev.heddle.mapreduce.link;

import dev.heddle.mapreduce.job.Wire;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/** A node on which the job has workers. */
@SuppressWarnings("ArrayRecordComponent") // The SPI's type; nodes are compared by id.
public record Node(String id, String host, byte[] metadata) implements ShuffleNode {
  void write(DataOutputStream out) throws IOException {
    Wire.writeText(out, id);
    Wire.writeText(out, host);
    Wire.writeBytes(out, metadata);
  }

  static Node read(DataInputStream in) throws IOException {
    return new Node(Wire.readText(in), Wire.readText(in), Wire.readBytes(in));
  }
}
