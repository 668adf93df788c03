package dev.heddle.mapreduce.programs;

/** Chooses a key's reducer. */
@FunctionalInterface
public interface Partitioner {
  int partition(byte[] key, int offset, int length);

  static Partitioner byHash(int partitions) {
    if (partitions == 1) {
      return (key, offset, length) -> 0;
    }
    return (key, offset, length) -> {
      long hash = 0;
      for (int i = offset; i < offset + length; i++) {
        hash = (hash + key[i] + 1) * 0x9e3779b97f4a7c15L;
      }
      return (int) (((hash >>> 32) * partitions) >>> 32);
    };
  }
}
