package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Reads memory that is about to be needed, and changes nothing. In a large cluster nearly every row
 * has left the caches by the time that it is next used. Java has no prefetch instruction, but in a
 * loop as short as these the processor has ten misses under way at once, at a tenth of the cost.
 */
final class Lookahead {
  /** More rows than this at once would push the first out of the nearest cache again. */
  static final int BATCH = 128;

  private final State state;
  private final int[] found = new int[BATCH];

  /** Keeps the compiler from dropping the reads. */
  @SuppressWarnings("UnusedVariable")
  private long sum;

  Lookahead(State state) {
    this.state = state;
  }

  /** Leaves in each report a guess at its container's row. */
  void reports(ContainerReports reports, int from, int to) {
    NodeTable nodes = state.nodeTable;
    Residents residents = state.residents;
    long read = 0;
    for (int index = from, last = NONE; index < to; index++) {
      int node = reports.get(index).node;
      if (node != last && node >= 0 && node < nodes.extent()) {
        read += nodes.state(node) + residents.touchAll(node);
        last = node;
      }
    }
    int ends = 0;
    for (int index = from; index < to; index++) {
      ContainerReports.Item item = reports.get(index);
      Application owner = item.finished ? state.applications.find(item.application) : null;
      if (owner != null) {
        read += owner.notices.end + owner.containers.size() + owner.home.memory;
        found[ends++] = item.application;
      }
    }
    for (int index = from; index < to; index++) {
      ContainerReports.Item item = reports.get(index);
      item.container =
          nodes.isLive(item.node) ? residents.guess(item.node, item.application, item.key) : NONE;
    }
    for (int index = from; index < to; index++) {
      int container = reports.get(index).container;
      read += state.containerTable.node(container & ~(container >> 31));
    }
    for (int index = 0; index < ends; index++) {
      Application owner = state.applications.get(found[index]);
      read += owner.notices.touchEnd() + owner.home.user.memory;
    }
    sum += read;
  }

  /** For sending notices that have waited. */
  void unsent(Notices notices) {
    long last = Math.min(notices.end, notices.sent + BATCH);
    long read = 0;
    for (long position = notices.sent; position < last; position++) {
      read += state.containerTable.node(notices.container(position));
    }
    sum += read;
  }

  /** For acknowledging notices, up to a position. */
  void notices(Application application, long end) {
    Notices notices = application.notices;
    long last = Math.min(end, notices.acknowledged + BATCH);
    long read = application.home.children.touch();
    for (long position = notices.acknowledged; position < last; position += Notices.PER_LINE) {
      read += notices.ask(position);
    }
    for (long position = notices.acknowledged; position < last; position++) {
      int ask = notices.ask(position);
      if (ask >= 0) {
        // Row 0 stands in for none.
        int host = notices.hostPlace(position);
        int rack = notices.rackPlace(position);
        read +=
            state.askTable.touch(ask)
                + state.places.table.touch(host & ~(host >> 31))
                + state.places.table.touch(rack & ~(rack >> 31));
      } else if (ask <= Notices.ENDED) {
        read += state.rosterLines.get(Notices.rosterPosition(ask));
      }
    }
    sum += read;
  }

  /** For requests that name these locations, and for grants on them. */
  void locations(String[] names, int count) {
    Locations locations = state.locations;
    int last = Math.min(count, BATCH);
    long read = 0;
    for (int index = 0; index < last; index++) {
      found[index] = names[index].hashCode();
    }
    for (int index = 0; index < last; index++) {
      found[index] = locations.guess(found[index]);
    }
    for (int index = 0; index < last; index++) {
      read += locations.touchName(found[index]);
      found[index] = locations.onlyNode(found[index]);
    }
    for (int index = 0; index < last; index++) {
      read += touchNode(found[index] & ~(found[index] >> 31));
    }
    sum += read;
  }

  void containers(int[] rows) {
    long read = 0;
    for (int row : rows) {
      read += state.containerTable.node(row);
    }
    sum += read;
  }

  /** For grants on some nodes in a row. */
  void nodes(int first, int count) {
    long read = 0;
    for (int node = first; node < first + count; node++) {
      read += touchNode(node);
    }
    sum += read;
  }

  private long touchNode(int node) {
    return node < state.nodeTable.extent()
        ? state.nodeTable.state(node) + state.residents.touchAll(node)
        : 0;
  }
}
