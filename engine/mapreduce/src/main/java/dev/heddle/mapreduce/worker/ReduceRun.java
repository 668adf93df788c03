package dev.heddle.mapreduce.worker;

import dev.heddle.mapreduce.link.Link;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Gathers a partition through the shuffle, and writes what the reducer makes of it. */
final class ReduceRun extends TaskRun {
  private final Link master;

  /** Offers that came before the consumer was made. */
  private final List<MapOutput> early = new ArrayList<>();

  private Consumer<MapOutput> taker = early::add;

  ReduceRun(Toolkit toolkit, Message.Assignment assignment, Link master) {
    super(toolkit, assignment);
    this.master = master;
  }

  synchronized void offer(MapOutput output) {
    taker.accept(output);
  }

  @Override
  byte[] run(Program program) throws IOException, InterruptedException {
    try (ShuffleConsumer consumer = toolkit.shuffle().consumer(new ForConsumer());
        RecordReader sorted = gather(consumer)) {
      master.send(new Message.Gathered());
      writePart(program, out -> program.reduce(new Counting(sorted), out, this));
      count("REDUCE_INPUT_RECORDS", recordsMoved);
    }
    return NO_STATUS;
  }

  private RecordReader gather(ShuffleConsumer consumer) throws IOException, InterruptedException {
    sendOffersTo(consumer::offer);
    try {
      return consumer.merged();
    } finally {
      sendOffersTo(late -> {});
    }
  }

  private synchronized void sendOffersTo(Consumer<MapOutput> next) {
    early.forEach(next);
    early.clear();
    taker = next;
  }

  private final class Counting implements RecordReader {
    private final RecordReader in;

    Counting(RecordReader in) {
      this.in = in;
    }

    @Override
    public boolean next() throws IOException {
      if (!in.next()) {
        return false;
      }
      recordsMoved++;
      return true;
    }

    @Override
    public byte[] key() {
      return in.key();
    }

    @Override
    public int keyOffset() {
      return in.keyOffset();
    }

    @Override
    public int keyLength() {
      return in.keyLength();
    }

    @Override
    public byte[] value() {
      return in.value();
    }

    @Override
    public int valueOffset() {
      return in.valueOffset();
    }

    @Override
    public int valueLength() {
      return in.valueLength();
    }
  }

  private final class ForConsumer extends Context implements ConsumerContext {
    /** The collector may have kept its own third of the heap's size, for a later map. */
    ForConsumer() {
      super(Runtime.getRuntime().maxMemory() * 2 / 5);
    }

    @Override
    public int partition() {
      return index();
    }

    @Override
    public void reportLost(MapOutput output, String cause, boolean serviceFailed) {
      reportLostAt(output, serviceFailed ? output.node().id() : "", cause);
    }

    @Override
    public void reportLostAt(MapOutput output, String node, String cause) {
      master.send(new Message.Lost(output.map(), output.attempt(), cause, node));
    }
  }
}
