package dev.heddle.spi.shuffle;

import dev.heddle.spi.sort.TaskContext;

/** What a reducer gives its shuffle consumer. */
public interface ConsumerContext extends TaskContext {
  ShuffleJob job();

  int partition();

  /**
   * Says that an output cannot be had, after whatever retries make sense. The master then runs the
   * map again and offers the new output, or fails the job with this cause.
   *
   * @param cause for people: it should name the host, the port and what went wrong
   * @param serviceFailed the service of the map's node hung or was not there, so other maps' output
   *     on that node is in doubt too; false if just this output is missing or corrupt
   */
  void reportLost(MapOutput output, String cause, boolean serviceFailed);

  /**
   * As {@link #reportLost}, when the service that failed need not be that of the map's node, as in
   * a push shuffle.
   *
   * @param node the {@linkplain ShuffleNode#id id} of the node whose service hung or was not there
   */
  default void reportLostAt(MapOutput output, String node, String cause) {
    reportLost(output, cause, node.equals(output.node().id()));
  }
}
