package dev.heddle.spi.shuffle;

import dev.heddle.spi.sort.TaskContext;
import java.nio.file.Path;

/** What a map gives its shuffle writer. */
public interface WriterContext extends TaskContext {
  ShuffleJob job();

  int map();

  /** See {@link MapOutput#attempt}. */
  int attempt();

  /** This node. */
  ShuffleNode node();

  /** From {@link ShuffleCoordinator#plan}. */
  byte[] plan();

  /**
   * One of the application's {@link dev.heddle.spi.service.ServiceApplication#localFolders local
   * folders}, which outlive the container and which the node's service can read.
   */
  Path applicationFolder();
}
