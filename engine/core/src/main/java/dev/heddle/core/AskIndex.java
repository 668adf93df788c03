package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/** Finds an ask by application, priority and request id. Collisions chain through the rows. */
final class AskIndex {
  private final AskTable asks;
  private int[] buckets = {NONE, NONE};

  AskIndex(AskTable asks) {
    this.asks = asks;
  }

  int find(int application, int priority, long requestId) {
    int ask = buckets[bucket(application, priority, requestId)];
    while (ask != NONE
        && (asks.application(ask) != application
            || asks.priority(ask) != priority
            || asks.requestId(ask) != requestId)) {
      ask = asks.sameHash(ask);
    }
    return ask;
  }

  void add(int ask) {
    if (2 * asks.size() > buckets.length) {
      grow();
    }
    link(ask);
  }

  void remove(int ask) {
    int bucket = bucket(ask);
    int before = buckets[bucket];
    if (before == ask) {
      buckets[bucket] = asks.sameHash(ask);
      return;
    }
    while (asks.sameHash(before) != ask) {
      before = asks.sameHash(before);
    }
    asks.sameHash(before, asks.sameHash(ask));
  }

  private void grow() {
    int[] old = buckets;
    buckets = new int[2 * old.length];
    Arrays.fill(buckets, NONE);
    for (int first : old) {
      for (int ask = first, next; ask != NONE; ask = next) {
        next = asks.sameHash(ask);
        link(ask);
      }
    }
  }

  private void link(int ask) {
    int bucket = bucket(ask);
    asks.sameHash(ask, buckets[bucket]);
    buckets[bucket] = ask;
  }

  private int bucket(int ask) {
    return bucket(asks.application(ask), asks.priority(ask), asks.requestId(ask));
  }

  private int bucket(int application, int priority, long requestId) {
    long golden = 0x9E3779B97F4A7C15L;
    long hash = (((long) application << 32) + (priority >> 3)) * golden;
    hash = ((hash ^ (hash >>> 32)) + requestId) * golden;
    // Neighbouring priorities are asked for together, and so share a cache line.
    return ((int) (hash >>> 32) ^ (priority & 7)) & (buckets.length - 1);
  }
}
