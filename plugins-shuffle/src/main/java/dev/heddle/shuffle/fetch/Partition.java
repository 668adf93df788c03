package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.format.Wire;

/** What one reducer is to fetch: its share of each of a job's maps. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Partition(String application, byte[] secret, int maps, int number) {
  public Partition {
    if (!Wire.isName(application) || secret.length == 0) {
      throw new IllegalArgumentException("a shuffle needs an application's id and a secret");
    }
  }

  @Override
  public String toString() {
    return "partition " + number + " of " + application;
  }
}
