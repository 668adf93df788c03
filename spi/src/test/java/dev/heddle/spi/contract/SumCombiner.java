package dev.heddle.spi.contract;

import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

/** Adds up decimal values, whose length changes as they grow. It fails if two threads overlap. */
public final class SumCombiner implements Combiner {
  private final ReentrantLock inUse = new ReentrantLock();
  private final boolean folds;

  public SumCombiner(boolean folds) {
    this.folds = folds;
  }

  @Override
  public void combine(RecordReader group, RecordWriter out) throws IOException {
    enter();
    try {
      if (!group.next()) {
        throw new AssertionError("a combiner is given at least one record");
      }
      byte[] key =
          Arrays.copyOfRange(group.key(), group.keyOffset(), group.keyOffset() + group.keyLength());
      long sum = 0;
      do {
        sum += number(group.value(), group.valueOffset(), group.valueLength());
      } while (group.next());
      byte[] value = CollectorTrial.bytes(Long.toString(sum));
      out.write(key, 0, key.length, value, 0, value.length);
    } finally {
      inUse.unlock();
    }
  }

  @Override
  public boolean fold(
      byte[] total,
      int totalOffset,
      int totalLength,
      byte[] value,
      int valueOffset,
      int valueLength) {
    enter();
    try {
      long sum = number(total, totalOffset, totalLength) + number(value, valueOffset, valueLength);
      byte[] digits = CollectorTrial.bytes(Long.toString(sum));
      if (!folds || digits.length != totalLength) {
        return false;
      }
      System.arraycopy(digits, 0, total, totalOffset, totalLength);
      return true;
    } finally {
      inUse.unlock();
    }
  }

  private void enter() {
    if (!inUse.tryLock()) {
      throw new AssertionError("a combiner serves one thread at a time");
    }
  }

  private static long number(byte[] digits, int offset, int length) {
    return Long.parseLong(CollectorTrial.text(digits, offset, length));
  }
}
