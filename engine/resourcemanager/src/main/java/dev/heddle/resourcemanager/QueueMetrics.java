package dev.heddle.resourcemanager;

import dev.heddle.core.QueueStatus;
import dev.heddle.runtime.metrics.Sheet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/**
 * The queues' gauges. Users' names can make queues, so only so many are shown, from the root down.
 * One that is left out still counts in its parents.
 */
final class QueueMetrics {
  static final int LONGEST_PATH = 256;

  private final Sheet sheet;
  private final List<QueueStatus> shown;
  private final List<String> types;

  private QueueMetrics(Sheet sheet, List<QueueStatus> shown, List<String> types) {
    this.sheet = sheet;
    this.shown = shown;
    this.types = types;
  }

  /** A queue counts towards the limit once for each node label. */
  static void write(Sheet sheet, List<QueueStatus> all, List<String> types, int most) {
    List<QueueStatus> shown =
        all.stream()
            .filter(queue -> queue.path().length() <= LONGEST_PATH)
            .sorted(Comparator.comparingLong(QueueMetrics::depth))
            .limit(most)
            .toList();
    sheet.gauge("queues_left_out", "Queues that have no series.", all.size() - shown.size());
    QueueMetrics metrics = new QueueMetrics(sheet, shown, types);
    metrics.amounts("queue_used", "What it holds or has reserved.", QueueStatus::used);
    metrics.amounts("queue_pending", "What it asks for beyond that.", QueueStatus::waiting);
    metrics.amounts("queue_entitlement", "Its due, by present demand.", QueueStatus::entitlement);
    metrics.amounts("queue_ceiling", "The most that it may hold.", QueueStatus::ceiling);
    metrics.applications();
  }

  private void amounts(String name, String help, Function<QueueStatus, List<Long>> amounts) {
    Sheet.Family family = sheet.gauges(name, help, "queue", "node_label", "resource");
    for (QueueStatus queue : shown) {
      for (int type = 0; type < types.size(); type++) {
        family.put(amounts.apply(queue).get(type), queue.path(), queue.label(), types.get(type));
      }
    }
  }

  private void applications() {
    Sheet.Family family =
        sheet.gauges("queue_applications", "Applications in and below it.", "queue", "state");
    for (QueueStatus queue : shown) {
      if (queue.label().isEmpty()) {
        family.put(queue.running(), queue.path(), "admitted");
        family.put(queue.applications() - queue.running(), queue.path(), "waiting");
      }
    }
  }

  private static long depth(QueueStatus queue) {
    return queue.path().chars().filter(c -> c == '.').count();
  }
}
