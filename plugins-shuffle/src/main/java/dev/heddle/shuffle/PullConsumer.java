package dev.heddle.shuffle;

import dev.heddle.shuffle.fetch.Body;
import dev.heddle.shuffle.fetch.Fault;
import dev.heddle.shuffle.fetch.Fetch;
import dev.heddle.shuffle.fetch.FetchSettings;
import dev.heddle.shuffle.fetch.Partition;
import dev.heddle.shuffle.fetch.Sink;
import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.shuffle.merge.PagePool;
import dev.heddle.shuffle.merge.RunStore;
import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleNode;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;

/** Joins the fetchers to the store that merges what they bring. */
final class PullConsumer implements ShuffleConsumer, Sink<MapOutput> {
  private static final long LEAST_BUDGET_BYTES = 1 << 20;

  private final ConsumerContext context;
  private final RunStore store;
  private final boolean needsTls;
  private final Fetch<MapOutput> fetch;

  PullConsumer(ConsumerContext context, JobSettings settings, PagePool pool) {
    this.context = context;
    needsTls = settings.needsTls();
    long budget = Math.max(LEAST_BUDGET_BYTES, context.memoryBytes());
    FetchSettings asked = settings.fetch();
    int fetchers = (int) Math.min(asked.fetchers(), budget / 4 / Fetch.BYTES_PER_FETCHER);
    budget -= (long) fetchers * Fetch.BYTES_PER_FETCHER;
    store = new RunStore(context, pool, budget, settings.mergeWidth(), settings.compress());
    ShuffleJob job = context.job();
    fetch =
        new Fetch<>(
            new Partition(job.applicationId(), job.secret(), job.maps(), context.partition()),
            new FetchSettings(
                fetchers, asked.connectMillis(), asked.readMillis(), asked.retryMillis()),
            this);
  }

  @Override
  public void offer(MapOutput output) {
    ShuffleNode node = output.node();
    int port = Wire.port(node.metadata());
    String pin = Wire.pin(node.metadata());
    if (port == 0) {
      fetch.fail(new IOException(ShuffleService.NAME + " on " + node.id() + " has given no port"));
    } else if (needsTls && pin.isEmpty()) {
      fetch.fail(
          new IOException(
              "mapreduce.shuffle.ssl.enabled is set, but the shuffle on "
                  + node.id()
                  + " does not use TLS"));
    } else {
      String name = OutputFile.name(output.map(), output.attempt());
      fetch.offer(output.map(), name, node.host(), port, pin, output);
    }
  }

  @Override
  public RecordReader merged() throws IOException, InterruptedException {
    while (!fetch.await(Integer.MAX_VALUE)) {
      // Maps may take any time. It is for the master to give up.
    }
    return store.merged();
  }

  @Override
  public Delivery receive(MapOutput output, Segment segment, Body body)
      throws IOException, InterruptedException {
    Delivery delivery = store.receive(segment, body);
    return new Delivery() {
      @Override
      public void keep() throws IOException {
        delivery.keep();
        context.count("SHUFFLED_MAPS", 1);
        context.count("REDUCE_SHUFFLE_BYTES", segment.stored());
      }

      @Override
      public void discard() throws IOException {
        delivery.discard();
      }
    };
  }

  @Override
  public void failed() {
    context.count("FAILED_SHUFFLE", 1);
  }

  @Override
  public void lost(MapOutput output, String cause, Fault fault) {
    context.reportLost(output, cause, fault != Fault.OUTPUT);
  }

  @Override
  public void close() throws IOException {
    fetch.close();
    store.close();
  }
}
