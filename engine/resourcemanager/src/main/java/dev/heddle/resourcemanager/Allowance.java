package dev.heddle.resourcemanager;

/** Rations work that a large cluster could otherwise bring all at once. It saves up a second's. */
final class Allowance {
  private final long perMilli;
  private long left;
  private long lastTime;

  Allowance(int perMilli) {
    this.perMilli = perMilli;
    left = 1000L * perMilli;
  }

  /** Whether one more may be done now, by the scheduler's clock. */
  boolean take(long now) {
    left = Math.min(1000 * perMilli, left + (now - lastTime) * perMilli);
    lastTime = now;
    if (left == 0) {
      return false;
    }
    left--;
    return true;
  }
}
