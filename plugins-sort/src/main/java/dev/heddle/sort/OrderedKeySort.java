package dev.heddle.sort;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;

/** Sorts by a job's own order: by radix on its prefixes, and then by comparing what ties. */
final class OrderedKeySort extends KeySort {
  private final KeyOrder order;
  private final ComparingSort comparing;
  private final Copy record = new Copy();

  // The bits that are 1, and those that are 0, in any prefix.
  private long ones;
  private long zeros;

  OrderedKeySort(KeyOrder order, Index index, Budget budget) {
    super(index, budget);
    this.order = order;
    this.comparing = new ComparingSort(order, index, budget);
  }

  @Override
  long firstEntry(int address, int keyAt, int keyLength) {
    long prefix = prefix(address);
    ones |= prefix;
    zeros |= ~prefix;
    return index.entry(address, prefix, Integer.MAX_VALUE);
  }

  @Override
  int refill(int from, int to, int depth) throws IOException {
    int used = Byte.SIZE * depth;
    if (used >= Long.SIZE || (ones & zeros) << used == 0) {
      comparing.sort(from, to);
      return SORTED;
    }
    for (int start = from; start < to; start += PREFETCH) {
      int end = Math.min(start + PREFETCH, to);
      index.prefetch(start, end, 0);
      for (int i = start; i < end; i++) {
        int address = index.addresses[i - start];
        index.set(i, index.entry(address, prefix(address) << used, Integer.MAX_VALUE));
      }
    }
    return depth;
  }

  private long prefix(int address) {
    record.load(index.arena, address, false);
    return order.prefix(record.bytes, 0, record.keyLength);
  }
}
