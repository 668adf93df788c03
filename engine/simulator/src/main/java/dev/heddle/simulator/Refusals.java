package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The containers that never ran, by reason. */
final class Refusals {
  /** Reasons hold figures and users' names, so there could be one for every job. */
  private static final int MAX_REASONS = 1000;

  /**
   * One reason.
   *
   * @param example the name of the first job
   */
  record Refusal(String reason, long containers, String example) {}

  private final Map<String, Refusal> byReason = new LinkedHashMap<>();

  void add(String reason, long containers, Job job) {
    String key =
        byReason.size() < MAX_REASONS || byReason.containsKey(reason) ? reason : "other reasons";
    byReason.merge(
        key,
        new Refusal(Printable.line(key), containers, Printable.line(job.name())),
        (old, added) -> new Refusal(old.reason, old.containers + added.containers, old.example));
  }

  List<Refusal> commonestFirst() {
    return byReason.values().stream()
        .sorted(Comparator.comparingLong(Refusal::containers).reversed())
        .toList();
  }
}
