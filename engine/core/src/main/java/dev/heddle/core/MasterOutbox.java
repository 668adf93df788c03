package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntArrayQueue;

/**
 * What ApplicationMasters have yet to be told, and the grants that they have yet to acknowledge.
 */
final class MasterOutbox {
  private final ContainerTable containers;
  private final ContainerView view;
  private final Applications applications;
  private final Asks asks;
  private final Lookahead lookahead;
  private final SchedulerListener listener;
  private final IntArrayQueue withNews = new IntArrayQueue(NONE);

  MasterOutbox(State state) {
    this.containers = state.containerTable;
    this.view = state.view;
    this.applications = state.applications;
    this.asks = state.asks;
    this.lookahead = state.lookahead;
    this.listener = state.listener;
  }

  void granted(Application application, int container, int ask, int hostPlace, int rackPlace) {
    containers.telling(container, ContainerTable.GRANT_UNSENT);
    containers.notice(container, application.notices.add(container, ask, hostPlace, rackPlace));
    announce(application);
  }

  /** Tells of a warning, a reprieve or a resize. */
  void tell(Application application, int container, int kind) {
    if (containers.telling(container) != ContainerTable.SILENT) {
      application.notices.add(container, kind, NONE, NONE);
      announce(application);
    }
  }

  /** Takes over the row of a container that has gone. */
  void completed(Application application, int container) {
    if (containers.telling(container) == ContainerTable.GRANT_SENT) {
      tell(application, container, Notices.COMPLETION);
    } else {
      // A master's own end fails its attempt, which a new scheduler may have to do again.
      if (!containers.isMaster(container)) {
        delivered(application, containers.node(container), containers.key(container));
      }
      application.containers.free(containers.rosterPosition(container));
      containers.destroy(container);
    }
  }

  /** If a dying container's grant has not been sent, it never is, and its rows are restored. */
  void withdrawIfUnsent(Application application, int container) {
    if (containers.telling(container) == ContainerTable.GRANT_UNSENT) {
      int position = containers.notice(container);
      Notices notices = application.notices;
      asks.restore(
          application,
          notices.ask(position),
          notices.hostPlace(position),
          notices.rackPlace(position));
      notices.withdraw(position, container);
      containers.telling(container, ContainerTable.SILENT);
    }
  }

  int pollWithNews() {
    while (!withNews.isEmpty()) {
      Application application = applications.find(withNews.pollInt());
      if (application != null) {
        application.announced = false;
        return application.number;
      }
    }
    return NONE;
  }

  boolean drain(Application application, NoticeSink sink) {
    Notices notices = application.notices;
    for (; notices.sent < notices.end; notices.sent++) {
      long position = notices.sent;
      int container = notices.container(position);
      if (notices.ask(position) == Notices.COMPLETION) {
        if (!sink.completed(position + 1, view.of(container))) {
          return false;
        }
        keepEnd(notices, position, container);
      } else if (notices.ask(position) < 0) {
        if (!passOn(notices.ask(position), position + 1, view.of(container), sink)) {
          return false;
        }
      } else {
        boolean onHost = notices.hostPlace(position) != NONE;
        boolean onRack = notices.rackPlace(position) != NONE;
        if (!sink.granted(position + 1, view.of(container), onHost, onRack)) {
          return false;
        }
        containers.telling(container, ContainerTable.GRANT_SENT);
      }
    }
    return true;
  }

  void acknowledge(Application application, long lastSeen) {
    Notices notices = application.notices;
    if (lastSeen > notices.sent) {
      throw new RefusedException(
          "event %d is acknowledged, but the last one sent is %d"
              .formatted(lastSeen, notices.sent));
    }
    lookahead.notices(application, lastSeen);
    for (long position = notices.acknowledged; position < lastSeen; position++) {
      int ask = notices.ask(position);
      if (ask >= 0) {
        asks.seen(application, ask, notices.hostPlace(position), notices.rackPlace(position));
      } else if (ask <= Notices.ENDED) {
        application.containers.free(Notices.rosterPosition(ask));
        delivered(application, notices.endedOn(position), notices.endedKey(position));
      }
    }
    notices.acknowledged = Math.max(notices.acknowledged, lastSeen);
  }

  /**
   * Drops every notice, but for unsent completions if the next attempt is to hear them. The
   * containers that it is not to hear of must be silenced as well.
   */
  void discard(Application application, boolean keepCompletions) {
    Notices notices = application.notices;
    IntArrayList completions = new IntArrayList();
    for (long position = notices.sent; position < notices.end; position++) {
      if (notices.ask(position) == Notices.COMPLETION) {
        int container = notices.container(position);
        if (keepCompletions) {
          completions.addInt(container);
          notices.withdraw(position, container);
        } else {
          keepEnd(notices, position, container);
        }
      }
    }
    notices.sent = notices.end;
    acknowledge(application, notices.end);
    notices.reset();
    completions.forEachInt(container -> tell(application, container, Notices.COMPLETION));
  }

  private static boolean passOn(int kind, long number, ContainerView view, NoticeSink sink) {
    return switch (kind) {
      case Notices.WARNING -> sink.warned(number, view);
      case Notices.REPRIEVE -> sink.reprieved(number, view);
      case Notices.RESIZE -> sink.resized(number, view);
      default -> true;
    };
  }

  private void keepEnd(Notices notices, long position, int container) {
    notices.keepEnd(
        position,
        containers.node(container),
        containers.key(container),
        containers.rosterPosition(container));
    containers.destroy(container);
  }

  private void delivered(Application application, int node, long key) {
    listener.endDelivered(
        node, application.number, ContainerTable.attemptOf(key), ContainerTable.sequenceOf(key));
  }

  private void announce(Application application) {
    if (!application.announced) {
      application.announced = true;
      withNews.addInt(application.number);
    }
  }
}
