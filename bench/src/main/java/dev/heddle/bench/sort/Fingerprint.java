package dev.heddle.bench.sort;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;

/** Stands for a set of records, whatever their order. */
final class Fingerprint implements Data.Output {
  private long records;
  private long sum;

  @Override
  public void collect(Text key, Writable value, int partition) {
    long hash =
        (((long) key.hashCode() << 32) + 31L * value.hashCode() + partition) * 0x9e3779b97f4a7c15L;
    sum += (hash ^ (hash >>> 32)) * hash;
    records++;
  }

  void requireSameAs(Fingerprint input) {
    if (records != input.records || sum != input.sum) {
      throw new IllegalStateException(
          "the %d records written are not the %d collected".formatted(records, input.records));
    }
  }
}
