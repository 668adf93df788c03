package dev.heddle.hadoop.node;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;

/**
 * Keeps a port that the system chose for MapReduce's shuffle across a restart, since reducers that
 * found it closed would have the node's maps run again.
 */
record ShufflePort(Path file) {
  private static final String KEY = "mapreduce.shuffle.port";
  private static final String HEADER = "heddle-shuffle-port 1\n";

  void restore(Configuration conf) {
    if (conf.getInt(KEY, -1) != 0) {
      return;
    }
    try {
      int last = Integer.parseInt(Files.readString(file).replace(HEADER, "").strip());
      new ServerSocket(last).close();
      conf.setInt(KEY, last);
    } catch (IOException | IllegalArgumentException e) {
      // There was none, or it has been taken. Any other will do.
    }
  }

  void save(byte[] metadata) throws IOException {
    Files.writeString(file, HEADER + ByteBuffer.wrap(metadata).getInt() + "\n");
  }
}
