package dev.heddle.sort;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A batch's records by partition and key. Each partition is sorted when it is reached, so that its
 * entries are still in the cache. The batch must be cleared before it is used again.
 */
final class SortedBatch extends Cursor {
  /** Most records this short lie in one cache line. */
  private static final int SHORT_REACH = 32;

  private final Index index;
  private final KeySort keys;
  private final int[] partitionEnds;
  private final int records;

  /** The last byte to prefetch of each record. Hardware follows a longer one by itself. */
  private final int reach;

  private int nextPartition;
  private int position;
  private int prefetchedTo;
  private int sortedTo;

  SortedBatch(Batch batch, KeyOrder order, Budget budget) {
    index = new Index(batch);
    keys = KeySort.of(order, index, budget);
    records = batch.records();
    reach = Math.min(batch.recordBytes() / Math.max(records, 1) + Long.BYTES, Arenas.PADDING) - 1;
    partitionEnds = batch.counts();
    EntrySort.countsToStarts(partitionEnds, partitionEnds.length);
    indexByPartition(batch.firstAddress(), batch.firstAddress() + batch.recordBytes());
  }

  private void indexByPartition(int from, int to) {
    ByteBuffer arena = index.arena;
    for (int address = from; address < to; ) {
      int word = Records.word(arena, address);
      int recordPartition = Records.partition(arena, address, word);
      int keyAt = address + Header.bytes(word);
      int length = Records.keyLength(arena, address, word);
      if (recordPartition != Header.DEAD) {
        index.set(partitionEnds[recordPartition]++, keys.firstEntry(address, keyAt, length));
      }
      address = keyAt + length + Records.valueLength(arena, address, word);
    }
  }

  @Override
  public boolean next() throws IOException {
    if (position == prefetchedTo && !prepareMore()) {
      return false;
    }
    load(index.arena, index.address(index.get(position++)), true);
    return true;
  }

  private boolean prepareMore() throws IOException {
    if (position == records) {
      return false;
    }
    checkInterrupt();
    while (sortedTo == position) {
      sortedTo = partitionEnds[nextPartition++];
      keys.sort(position, sortedTo, 0);
    }
    prefetchedTo = Math.min(position + KeySort.PREFETCH, sortedTo);
    if (reach < SHORT_REACH) {
      index.prefetch(position, prefetchedTo, Header.SHORT_BYTES);
    } else {
      index.prefetchUpTo(position, prefetchedTo, reach);
    }
    return true;
  }
}
