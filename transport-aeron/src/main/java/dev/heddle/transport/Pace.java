package dev.heddle.transport;

/**
 * Rations the datagrams of traffic that can wait. A datagram costs both ends as much as some twenty
 * frames, so a busy link gathers them; a quiet one has turns to spare, and sends at once.
 */
final class Pace {
  private final long intervalNanos;
  private final long burstNanos;
  private long nextNanos;

  Pace(long intervalNanos, int burst) {
    this.intervalNanos = intervalNanos;
    burstNanos = intervalNanos * (burst - 1);
    nextNanos = System.nanoTime() - burstNanos;
  }

  /** For the frames of a relay's nodes. */
  static Pace ofRelay() {
    return new Pace(10_000_000, 8);
  }

  /** For all the sessions of a hub together. */
  static Pace ofHub() {
    return new Pace(500_000, 16);
  }

  boolean takeTurn(long nowNanos) {
    long spare = nowNanos - nextNanos;
    if (spare >= 0) {
      nextNanos = nowNanos - Math.min(spare, burstNanos) + intervalNanos;
    }
    return spare >= 0;
  }

  /** Rounded up, and at least 1. */
  long millisToTurn(long nowNanos) {
    return Math.max(0, nextNanos - nowNanos) / 1_000_000 + 1;
  }
}
