package dev.heddle.sort;

import java.io.IOException;
import java.io.InterruptedIOException;
import org.jspecify.annotations.Nullable;

/** Fills a batch from one end of the arena while a thread spills the batch at the other. */
final class SpillingBuffer implements ArenaCollector.Buffer {
  private final Spills spills;
  private final int arenaBytes;

  /** The footprint at which a batch is spilled. */
  private final int threshold;

  private Batch filling;
  private Batch other;

  /** The threshold, or less while the other batch is in the way. */
  private int limit;

  private @Nullable Thread spiller;

  /** Read only after the thread that sets it has ended. */
  private @Nullable Throwable spillFailure;

  SpillingBuffer(ArenaCollector.Parts parts) {
    spills = parts.spills();
    arenaBytes = parts.budget().arenaBytes();
    threshold = (int) (arenaBytes * parts.settings().spillShare());
    limit = threshold;
    filling = parts.newBatch(true);
    other = parts.newBatch(false);
  }

  @Override
  public void add(
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength)
      throws IOException {
    while (filling.add(limit, partition, key, keyOffset, keyLength, value, valueOffset, valueLength)
        == Batch.FULL) {
      if (spiller != null) {
        awaitSpill();
      } else if (Batch.footprintOf(keyLength, valueLength) > threshold) {
        spills.spillRecord(partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
        return;
      } else {
        startSpill();
      }
    }
  }

  private void startSpill() {
    Batch full = filling;
    filling = other;
    other = full;
    limit = Math.min(threshold, arenaBytes - full.footprint());
    spiller = new Thread(() -> spill(full), "heddle-spill");
    spiller.setDaemon(true);
    spiller.start();
  }

  private void spill(Batch full) {
    try {
      spills.spill(full);
    } catch (Throwable e) {
      spillFailure = e;
    }
  }

  private void awaitSpill() throws IOException {
    if (spiller == null) {
      return;
    }
    try {
      spiller.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while waiting for a spill");
    }
    spiller = null;
    limit = threshold;
    // The job's comparator or combiner fails in the same way on either thread.
    if (spillFailure instanceof RuntimeException e) {
      throw e;
    } else if (spillFailure instanceof Error e) {
      throw e;
    } else if (spillFailure != null) {
      throw new IOException(spillFailure.getMessage(), spillFailure);
    }
  }

  @Override
  public Batch finish() throws IOException {
    awaitSpill();
    return filling;
  }

  @Override
  public void stop() {
    if (spiller == null) {
      return;
    }
    spiller.interrupt();
    boolean interrupted = false;
    while (spiller.isAlive()) {
      try {
        spiller.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
