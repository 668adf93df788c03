package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.NodeReport;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The latest changes of applications and nodes, numbered from 1. It is part of the read model. */
final class EventLog {
  static final int CAPACITY = 16_384;

  /** Exactly one of the two reports is there. */
  record Event(
      long number, long time, @Nullable ApplicationReport application, @Nullable NodeReport node) {}

  private final @Nullable Event[] ring = new Event[CAPACITY];
  private long last;

  void add(ApplicationReport application) {
    add(new Event(last + 1, System.currentTimeMillis(), application, null));
  }

  void add(NodeReport node) {
    add(new Event(last + 1, System.currentTimeMillis(), null, node));
  }

  long last() {
    return last;
  }

  /** The first that are still kept of those after that number. */
  List<Event> after(long number, int limit) {
    List<Event> events = new ArrayList<>();
    for (long next = Math.max(number, last - CAPACITY) + 1;
        next <= last && events.size() < limit;
        next++) {
      events.add(Objects.requireNonNull(ring[(int) (next % CAPACITY)]));
    }
    return events;
  }

  private void add(Event event) {
    last = event.number;
    ring[(int) (last % CAPACITY)] = event;
  }
}
