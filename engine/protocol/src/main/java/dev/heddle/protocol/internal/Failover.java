package dev.heddle.protocol.internal;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the active one among a cluster's ResourceManagers, and waits while there is none. */
final class Failover {
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 250;
  private static final int MOST_REDIRECTS = 2;

  /** A call did not reach an active ResourceManager. */
  static final class Miss extends Exception {
    private static final long serialVersionUID = 1;

    final HeddleException failure;
    final boolean standby;
    final @Nullable String leader;

    /**
     * @param standby whether one answered, which shows that the cluster exists
     * @param leader the address that it named
     */
    Miss(HeddleException failure, boolean standby, @Nullable String leader) {
      super(failure);
      this.failure = failure;
      this.standby = standby;
      this.leader = leader;
    }
  }

  /** One try at one address. */
  @FunctionalInterface
  interface Attempt {
    byte[] at(String address) throws Miss;
  }

  private final List<String> addresses;
  private volatile String latest;
  private volatile boolean reached;

  Failover(String addresses) {
    this.addresses = Arrays.stream(addresses.split(",", -1)).map(String::strip).toList();
    latest = this.addresses.get(0);
  }

  /**
   * Waits only for a cluster that has shown a sign of life, so that a wrong address or a cluster
   * that was never started is reported at once.
   */
  byte[] call(Attempt attempt, Duration patience, boolean knownToRun) {
    long start = System.nanoTime();
    boolean exists = knownToRun || reached;
    for (long pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      List<Miss> misses = new ArrayList<>();
      byte[] answer = tryEach(attempt, misses);
      if (answer != null) {
        return answer;
      }
      exists |= misses.stream().anyMatch(miss -> miss.standby);
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (!exists || waited.compareTo(patience) >= 0 || !sleep(pause)) {
        reached = false;
        throw explain(misses, exists && !patience.isZero() ? waited : null);
      }
    }
  }

  private byte @Nullable [] tryEach(Attempt attempt, List<Miss> misses) {
    Deque<String> left = new ArrayDeque<>(addresses);
    String first = latest;
    left.remove(first);
    left.push(first);
    Set<String> tried = new HashSet<>();
    while (!left.isEmpty() && tried.size() < addresses.size() + MOST_REDIRECTS) {
      String address = left.pop();
      try {
        if (tried.add(address)) {
          byte[] answer = attempt.at(address);
          found(address);
          return answer;
        }
      } catch (HeddleException refusal) {
        found(address);
        throw refusal;
      } catch (Miss miss) {
        misses.add(miss);
        if (miss.leader != null) {
          left.push(miss.leader);
        }
      }
    }
    return null;
  }

  private void found(String address) {
    latest = address;
    reached = true;
  }

  private HeddleException explain(List<Miss> misses, @Nullable Duration waited) {
    Miss telling = misses.stream().filter(miss -> miss.standby).findFirst().orElse(misses.get(0));
    StringBuilder message = new StringBuilder(telling.failure.getMessage());
    if (addresses.size() > 1) {
      message.append(" (tried ").append(String.join(", ", addresses)).append(')');
    }
    if (waited != null) {
      message.append(", after waiting ").append(waited.toSeconds()).append(" s");
    }
    // The call may have been carried out by one that then fell silent.
    boolean certain = waited == null && misses.stream().allMatch(miss -> miss.standby);
    return new HeddleException(
        certain ? Kind.UNAVAILABLE : Kind.UNREACHABLE,
        message.toString(),
        telling.failure.getCause());
  }

  private static boolean sleep(long millis) {
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
