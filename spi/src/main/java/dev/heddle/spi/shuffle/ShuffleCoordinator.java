package dev.heddle.spi.shuffle;

import java.io.Closeable;
import java.io.IOException;
import java.util.Optional;

/**
 * The job-wide part of a shuffle, which a push shuffle uses to say where each partition goes. The
 * master calls it on one thread, so it must not block. The defaults suit a pull shuffle. Each
 * attempt of the master makes a new one.
 */
public interface ShuffleCoordinator extends Closeable {
  /** Comes before any task is given to the node. */
  default void nodeJoined(ShuffleNode node) {}

  /** The node, or its service, is no longer to be used. */
  default void nodeLost(ShuffleNode node) {}

  /** What to tell the writer of a map that is about to start; at most 64 KiB. */
  default byte[] plan(int map) {
    return new byte[0];
  }

  default void mapFinished(MapOutput output) {}

  /** Whether the output went with a lost node, so that its map must run again. */
  default boolean isLostWith(MapOutput output, ShuffleNode lost) {
    return output.node().id().equals(lost.id());
  }

  /** The node on which a reducer would best run. It is a hint. */
  default Optional<ShuffleNode> preferredNode(int partition) {
    return Optional.empty();
  }

  @Override
  default void close() throws IOException {}
}
