package dev.heddle.shuffle;

import dev.heddle.shuffle.merge.PagePool;
import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import java.io.IOException;

/** Maps leave their output on their own node, and each reducer fetches its share from there. */
public final class PullShuffle implements ShuffleProvider {
  private final PagePool pool = new PagePool();

  @Override
  public String name() {
    return "pull";
  }

  @Override
  public String service() {
    return ShuffleService.NAME;
  }

  @Override
  public ShuffleCoordinator coordinator(ShuffleJob job) {
    // A bad setting then fails the job once, and not each of its tasks.
    JobSettings.of(job);
    return new ShuffleCoordinator() {};
  }

  @Override
  public ShuffleWriter writer(WriterContext context) throws IOException {
    return new OutputWriter(context, JobSettings.of(context.job()).compress());
  }

  @Override
  public ShuffleConsumer consumer(ConsumerContext context) {
    return new PullConsumer(context, JobSettings.of(context.job()), pool);
  }
}
