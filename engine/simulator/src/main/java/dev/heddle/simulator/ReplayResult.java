package dev.heddle.simulator;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.heddle.config.Printable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;

/**
 * What happened in a replay. The same input always gives the same result.
 *
 * @param requested containers; always {@code allocated} plus {@link #unsatisfiable()}
 * @param spanMillis from the first arrival to the last container's end
 * @param notes what was assumed, chosen or ignored; both renderings include them
 * @param warnings about the configuration, for stderr; the text leaves them out
 */
public record ReplayResult(
    String policy,
    int nodes,
    int requested,
    int allocated,
    List<Refusal> refusals,
    Waits waits,
    long spanMillis,
    List<Use> resources,
    List<String> notes,
    List<String> warnings) {

  /** The containers that could never be granted for one reason, and the name of the first. */
  public record Refusal(String reason, int containers, String example) {}

  /** From arrival to grant, over the allocated containers. Percentiles are nearest-rank. */
  public record Waits(long p50Millis, long p90Millis, long p99Millis, long maxMillis) {
    static Waits of(long[] sortedMillis) {
      return new Waits(
          percentile(sortedMillis, 50),
          percentile(sortedMillis, 90),
          percentile(sortedMillis, 99),
          percentile(sortedMillis, 100));
    }

    private static long percentile(long[] sorted, long percent) {
      return sorted.length == 0 ? 0 : sorted[(int) ((sorted.length * percent + 99) / 100) - 1];
    }
  }

  /**
   * The use of one resource.
   *
   * @param granted the sum over all containers
   * @param peak the most that was held at once
   * @param utilisation the mean share of the capacity that was held, from 0 to 1
   */
  public record Use(String resource, long capacity, long granted, long peak, double utilisation) {}

  public ReplayResult {
    notes = notes.stream().map(Printable::line).toList();
    int refused = refusals.stream().mapToInt(Refusal::containers).sum();
    if (requested != allocated + refused) {
      throw new IllegalStateException(
          requested
              + " requested, but "
              + allocated
              + " allocated and "
              + refused
              + " unsatisfiable");
    }
  }

  public int unsatisfiable() {
    return refusals.stream().mapToInt(Refusal::containers).sum();
  }

  /** The utilisation of the busiest resource. */
  public double utilisation() {
    return resources.stream().mapToDouble(Use::utilisation).max().orElse(0);
  }

  /** A report for people, ending in a line break. */
  public String toText() {
    StringBuilder text = new StringBuilder();
    text.append(
        String.format(
            Locale.ROOT,
            "Replayed %s on %,d %s under the %s policy.\n\nRequested      %,9d\nAllocated      %,9d\nUnsatisfiable  %,9d\n",
            duration(spanMillis),
            nodes,
            nodes == 1 ? "node" : "nodes",
            Printable.line(policy),
            requested,
            allocated,
            unsatisfiable()));
    for (Refusal refusal : refusals) {
      text.append(
          String.format(
              Locale.ROOT,
              "  %,d %s (first: %s)\n",
              refusal.containers,
              Printable.line(refusal.reason),
              Printable.line(refusal.example)));
    }
    text.append(
        String.format(
            Locale.ROOT,
            "\nWait  p50 %s   p90 %s   p99 %s   max %s\n\n%-12s %14s %14s %12s\n",
            duration(waits.p50Millis),
            duration(waits.p90Millis),
            duration(waits.p99Millis),
            duration(waits.maxMillis),
            "Resource",
            "Capacity",
            "Peak",
            "Utilisation"));
    for (Use use : resources) {
      text.append(
          String.format(
              Locale.ROOT,
              "%-12s %,14d %,14d %11.1f%%\n",
              use.resource,
              use.capacity,
              use.peak,
              100 * use.utilisation));
    }
    text.append(notes.isEmpty() ? "" : "\nNotes\n");
    notes.forEach(note -> text.append("- ").append(note).append('\n'));
    return text.toString();
  }

  /** One JSON document, ending in a line break. */
  public String toJson() {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("policy", policy)
        .put("nodes", nodes)
        .put("requested", requested)
        .put("allocated", allocated)
        .put("unsatisfiable", unsatisfiable());
    var reasons = json.putArray("unsatisfiableReasons");
    for (Refusal refusal : refusals) {
      reasons
          .addObject()
          .put("reason", refusal.reason)
          .put("containers", refusal.containers)
          .put("example", refusal.example);
    }
    json.putObject("waitSeconds")
        .put("p50", seconds(waits.p50Millis))
        .put("p90", seconds(waits.p90Millis))
        .put("p99", seconds(waits.p99Millis))
        .put("max", seconds(waits.maxMillis));
    json.put("simulatedSeconds", seconds(spanMillis)).put("utilisation", fraction(utilisation()));
    ObjectNode uses = json.putObject("resources");
    for (Use use : resources) {
      uses.putObject(use.resource)
          .put("capacity", use.capacity)
          .put("granted", use.granted)
          .put("peak", use.peak)
          .put("utilisation", fraction(use.utilisation));
    }
    notes.forEach(json.putArray("notes")::add);
    warnings.forEach(json.putArray("warnings")::add);
    return json.toPrettyString() + "\n";
  }

  private static BigDecimal seconds(long millis) {
    return millis % 1000 == 0 ? BigDecimal.valueOf(millis / 1000) : BigDecimal.valueOf(millis, 3);
  }

  private static BigDecimal fraction(double share) {
    return new BigDecimal(share).setScale(6, RoundingMode.HALF_UP);
  }

  private static String duration(long millis) {
    double seconds = millis / 1000.0;
    if (seconds < 120) {
      return seconds(millis).stripTrailingZeros().toPlainString() + " s";
    }
    if (seconds < 2 * 3600) {
      return String.format(Locale.ROOT, "%.1f min", seconds / 60);
    }
    return seconds < 48 * 3600
        ? String.format(Locale.ROOT, "%.1f h", seconds / 3600)
        : String.format(Locale.ROOT, "%.1f days", seconds / 86400);
  }
}
