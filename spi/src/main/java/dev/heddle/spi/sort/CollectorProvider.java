package dev.heddle.spi.sort;

import java.io.IOException;

/**
 * A kind of collector, found by {@link java.util.ServiceLoader} in a job's jar or a plugin folder.
 * One instance serves all the tasks of a container.
 */
public interface CollectorProvider {
  /** What a job's settings call it. */
  String name();

  Collector open(CollectorContext context) throws IOException;
}
