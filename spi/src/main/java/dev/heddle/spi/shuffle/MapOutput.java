package dev.heddle.spi.shuffle;

/** The output of one successful attempt at a map. */
public interface MapOutput {
  /** From 0. */
  int map();

  /** Unique among this map's attempts, across the master's own attempts too. */
  int attempt();

  /** Where the map ran. */
  ShuffleNode node();

  /** What its {@link ShuffleWriter#commit} returned. */
  byte[] status();
}
