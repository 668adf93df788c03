package dev.heddle.simulator;

import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;

/** Draws among choices in proportion to their weights. */
final class Lottery<T> {
  private final NavigableMap<Double, T> byWeightBelow = new TreeMap<>();
  private double total;

  void add(T choice, double weight) {
    if (weight > 0) {
      byWeightBelow.put(total, choice);
      total += weight;
    }
  }

  boolean isEmpty() {
    return byWeightBelow.isEmpty();
  }

  T draw(Random random) {
    return Objects.requireNonNull(byWeightBelow.floorEntry(random.nextDouble() * total)).getValue();
  }
}
