package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;

/**
 * Times some of one attempt's asks, from their latest statement to their next grant. It has two
 * watches, so that an ask which waits for long does not keep the prompt ones from being timed.
 */
final class AskTimer {
  private static final class Watch {
    boolean running;
    int priority;
    long requestId;
    long began;
    long rests;

    boolean times(int otherPriority, long otherId) {
      return running && requestId == otherId && priority == otherPriority;
    }
  }

  private Watch latest = new Watch();
  private Watch waiting = new Watch();

  /** Call this as a row of an ask is read. Only the row that has the total counts. */
  void asked(Meters meters, int priority, long requestId, String location, int containers) {
    if (!location.equals(Scheduler.ANYWHERE)) {
      return;
    }
    latest.running &= !latest.times(priority, requestId);
    waiting.running &= !waiting.times(priority, requestId);
    if (containers <= 0 || !meters.countAsk()) {
      return;
    }
    if (latest.running && latest.rests == meters.rests()) {
      return;
    }
    if (latest.running && !waiting.running) {
      Watch spare = waiting;
      waiting = latest;
      latest = spare;
    }
    latest.running = true;
    latest.priority = priority;
    latest.requestId = requestId;
    latest.rests = meters.rests();
    latest.began = System.nanoTime();
  }

  /** Call this when a grant has been encoded. */
  void granted(Meters meters, ContainerView container) {
    if (latest.running || waiting.running) {
      stop(latest, meters, container);
      stop(waiting, meters, container);
    }
  }

  private static void stop(Watch watch, Meters meters, ContainerView container) {
    if (watch.times(container.priority(), container.requestId())) {
      watch.running = false;
      (watch.rests == meters.rests() ? meters.promptGrants : meters.lateGrants)
          .record(System.nanoTime() - watch.began);
    }
  }
}
