package dev.heddle.core;

/** The masters that a leaf or a user has been admitted to run. */
final class MasterUse {
  final long[] amounts;
  int count;

  MasterUse(int types) {
    amounts = new long[types];
  }

  void add(long[] size, int sign) {
    Vector.add(amounts, size, sign);
    count += sign;
  }
}
