package dev.heddle.policies.fair;

import org.jspecify.annotations.Nullable;

/**
 * A limit, and the element that a remedy should point at.
 *
 * @param source null for a built-in default
 */
record Sourced<T>(T value, @Nullable Element source) {
  static <T> Sourced<T> byDefault(T value) {
    return new Sourced<>(value, null);
  }
}
