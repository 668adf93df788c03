package dev.heddle.sort;

import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;

/**
 * Keeps one running total for each key, so only distinct keys are stored and sorted. It spills on
 * the caller's thread, because a combiner serves one thread at a time.
 */
final class CombiningBuffer implements ArenaCollector.Buffer {
  /**
   * A longer total waits for the sort, unless it folds. Otherwise a total that grows, such as a
   * list, would be copied for every value.
   */
  private static final int MAX_PAIRED_BYTES = 64;

  private final Combiner combiner;
  private final PairCombiner pair;
  private final Spills spills;
  private final int arenaBytes;
  private final Batch batch;
  private final KeyTable table;

  // Where the results of a pair go.
  private final RecordWriter overwriter = this::overwrite;
  private final RecordWriter appender = this::appendResult;
  private int pairPartition;
  private int pairAddress;

  CombiningBuffer(ArenaCollector.Parts parts, Combiner combiner) {
    this.combiner = combiner;
    pair = new PairCombiner(combiner, parts.task().keyOrder());
    spills = parts.spills();
    arenaBytes = parts.budget().arenaBytes();
    batch = parts.newBatch(true);
    table = new KeyTable(batch, arenaBytes);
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
    int address = table.find(partition, key, keyOffset, keyLength);
    if (address == KeyTable.ABSENT || !merge(address, value, valueOffset, valueLength)) {
      append(partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
    }
  }

  /** Returns whether the value went into the total that the table has just found. */
  private boolean merge(int address, byte[] value, int offset, int length) throws IOException {
    Cursor total = table.found;
    if (combiner.fold(total.bytes, total.keyLength, total.valueLength, value, offset, length)) {
      Records.putValue(batch.arena, address, total.bytes, total.keyLength, total.valueLength);
      return true;
    }
    if (total.valueLength > MAX_PAIRED_BYTES || length > MAX_PAIRED_BYTES) {
      return false;
    }
    int results = pair.combine(total, value, offset, length);
    pairPartition = total.partition;
    pairAddress = address;
    if (pair.fitsInPlace()) {
      pair.writeResult(0, overwriter);
      return true;
    }
    batch.remove(address, pairPartition);
    for (int i = 0; i < results; i++) {
      pair.writeResult(i, appender);
    }
    return true;
  }

  private void overwrite(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength) {
    Records.putValue(batch.arena, pairAddress, value, valueOffset, valueLength);
  }

  private void appendResult(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    table.find(pairPartition, key, keyOffset, keyLength);
    append(pairPartition, key, keyOffset, keyLength, value, valueOffset, valueLength);
  }

  /** Adds a record of the key that was last searched for. */
  private void append(
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength)
      throws IOException {
    long footprint = Batch.footprintOf(keyLength, valueLength);
    if (footprint > arenaBytes / 2) {
      spills.spillRecord(partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
      return;
    }
    if (batch.recordBytes() + footprint > table.firstAddress()
        || batch.footprint() + footprint > arenaBytes) {
      spill();
      table.find(partition, key, keyOffset, keyLength);
    }
    table.put(
        batch.add(
            arenaBytes, partition, key, keyOffset, keyLength, value, valueOffset, valueLength));
    if (!table.makeRoom()) {
      spill();
    }
  }

  private void spill() throws IOException {
    spills.spill(batch);
    table.clear();
  }

  @Override
  public Batch finish() {
    return batch;
  }
}
