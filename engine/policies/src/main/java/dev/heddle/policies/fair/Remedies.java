package dev.heddle.policies.fair;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Limit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntToLongFunction;

/** Says which element to change, and to what, when a limit binds. */
final class Remedies {
  private final Allocations allocations;
  private final List<String> resources;

  Remedies(Allocations allocations, List<String> resources) {
    this.allocations = allocations;
    this.resources = resources;
  }

  /** Empty for a kind of limit that this policy never sets. */
  String of(
      Limit limit, FairQueue queue, String user, Amounts needed, Amounts total, long[] fairShare) {
    return switch (limit) {
      case CEILING ->
          raise(
              queue.maximum,
              "maxResources",
              queue.path,
              covering(needed, resource -> queue.ceiling(resource, total)));
      case CONTAINER_SIZE ->
          raise(
              queue.largestContainer,
              "maxContainerAllocation",
              queue.path,
              covering(needed, queue.largestContainer.value()::fixed));
      case MASTERS ->
          raise(queue.masterShare, "maxAMShare", queue.path, masterShare(needed, fairShare));
      case RUNNING_APPLICATIONS ->
          raise(queue.maxRunning, "maxRunningApps", queue.path, String.valueOf(needed.get(0)));
      case USER_RUNNING_APPLICATIONS ->
          raise(
              allocations.running(user),
              "maxRunningApps",
              "the user " + user,
              String.valueOf(needed.get(0)));
      default -> "";
    };
  }

  private static String raise(Sourced<?> limit, String tag, String owner, String enough) {
    Element source = limit.source();
    if (source == null) {
      return "Set <%s> for %s in the allocation file to %s; the default is %s."
          .formatted(tag, owner, enough, limit.value());
    }
    return "Change <%s> for %s (%s:%d) from %s to %s."
        .formatted(
            source.tag(),
            owner,
            source.file(),
            source.line(),
            shown(source.text().replaceAll("\\s+", " ")),
            shown(enough));
  }

  private static String shown(String value) {
    return value.contains(",") ? "'" + value + "'" : value;
  }

  /** The present limit, raised where it falls short. */
  private String covering(Amounts needed, IntToLongFunction present) {
    List<String> parts = new ArrayList<>();
    for (int resource = 0; resource < Math.min(needed.size(), resources.size()); resource++) {
      long amount = Math.max(needed.get(resource), present.applyAsLong(resource));
      if (amount < Long.MAX_VALUE) {
        parts.add(resources.get(resource) + "=" + amount);
      }
    }
    return String.join(", ", parts);
  }

  private static String masterShare(Amounts needed, long[] fairShare) {
    double share = fairShare.length == 0 ? Double.POSITIVE_INFINITY : 0;
    for (int resource = 0; resource < fairShare.length; resource++) {
      if (needed.get(resource) > 0) {
        share = Math.max(share, (double) needed.get(resource) / fairShare[resource]);
      }
    }
    return share > 1
        ? "-1 (no limit)"
        : String.format(Locale.ROOT, "%.2f", Math.ceil(share * 100 - Quota.ROUNDING_SLACK) / 100);
  }
}
