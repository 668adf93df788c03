package dev.heddle.spi.shuffle;

import java.io.IOException;

/**
 * A kind of shuffle, found by {@link java.util.ServiceLoader} in a job's jar or a plugin folder.
 * Its four parts run in different processes: a {@link dev.heddle.spi.service.AuxiliaryService} in
 * each NodeManager, a coordinator in the job's master, a writer in each map and a consumer in each
 * reducer. One instance serves all the tasks of a container.
 */
public interface ShuffleProvider {
  /** What a job's settings call it. */
  String name();

  /** The auxiliary service that it needs. That is given the job's secret as its data. */
  String service();

  default ShuffleCoordinator coordinator(ShuffleJob job) throws IOException {
    return new ShuffleCoordinator() {};
  }

  ShuffleWriter writer(WriterContext context) throws IOException;

  ShuffleConsumer consumer(ConsumerContext context) throws IOException;
}
