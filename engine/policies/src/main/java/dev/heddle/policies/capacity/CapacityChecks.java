package dev.heddle.policies.capacity;

import dev.heddle.policies.capacity.Capacity.Kind;
import dev.heddle.spi.policy.Amounts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that the capacities of a queue's children make sense together. */
final class CapacityChecks {
  /** Hadoop's, in percent. Files that split 100 three ways rarely add up exactly. */
  private static final double TOLERANCE = 0.05;

  private CapacityChecks() {}

  static void check(Queue parent, Defaults defaults) {
    if (parent.children.isEmpty()) {
      return;
    }
    boolean zeroAllowed = parent.keys.flag("allow-zero-capacity-sum", false);
    Set<String> labels = new TreeSet<>();
    parent.children.forEach(child -> labels.addAll(child.claims.keySet()));
    for (String label : labels) {
      List<Capacity> shares = guarantees(parent.children, label);
      // A value that could not be read would only make the sum look wrong too.
      if (shares.stream().noneMatch(share -> parent.keys.source().isWrong(share.key()))) {
        checkSum(parent, label, shares, zeroAllowed, defaults);
      }
      parent.children.forEach(child -> checkMaximum(child, label));
    }
  }

  static boolean hasRoom(Queue parent, Queue newcomer) {
    List<Queue> all = new ArrayList<>(parent.children);
    all.add(newcomer);
    List<Capacity> shares = guarantees(all, "");
    return Capacity.sum(shares, Amounts.MEMORY, Kind.PERCENT) <= 100 + TOLERANCE
        && !exceedsAmount(parent.claim("").guarantee(), shares, Amounts.MEMORY);
  }

  static List<Capacity> guarantees(List<Queue> queues, String label) {
    return queues.stream().map(queue -> queue.claim(label).guarantee()).toList();
  }

  private static void checkSum(
      Queue parent, String label, List<Capacity> shares, boolean zeroAllowed, Defaults defaults) {
    Keys keys = parent.keys;
    String subject =
        "the capacities of "
            + parent.path
            + "'s queues"
            + (label.isEmpty() ? "" : " for the label " + label);
    Capacity own = parent.claim(label).guarantee();
    Capacity.Part ownPart = parent.parent == null ? Capacity.EVERYTHING : own.of(Amounts.MEMORY);
    double percent = Capacity.sum(shares, Amounts.MEMORY, Kind.PERCENT);
    long otherKinds =
        Stream.of(Kind.WEIGHT, Kind.ABSOLUTE)
            .filter(kind -> shares.stream().anyMatch(share -> share.uses(kind)))
            .count();
    if (otherKinds + (percent > 0 ? 1 : 0) > 1 && !defaults.allowsMixedCapacities) {
      keys.warn(
          "queues",
          subject
              + " mix amounts, percentages or weights, which are served in that order; Hadoop 3.4 needs legacy-queue-mode.enabled=false for that");
    }
    String sum = subject + " add up to " + Dial.format(percent) + ", not 100";
    boolean mustBeWhole = otherKinds == 0 && !defaults.allowsMixedCapacities;
    if (percent > 100 + TOLERANCE || (mustBeWhole && percent > 0 && percent < 100 - TOLERANCE)) {
      if (label.isEmpty() || ownPart.value() > 0) {
        keys.refuse("queues", sum + ": " + describe(parent.children, label));
      } else {
        keys.warn("queues", sum);
      }
    } else if (mustBeWhole && percent == 0 && ownPart.value() > 0 && !zeroAllowed) {
      if (label.isEmpty() && ownPart.kind() == Kind.PERCENT) {
        keys.refuse("queues", sum + ": set " + shares.get(0).key() + " and its siblings'");
      } else {
        keys.warn("queues", sum + ", so none of them is guaranteed anything");
      }
    }
    for (int resource : own.named().keySet()) {
      if (exceedsAmount(own, shares, resource)) {
        keys.warn(
            "queues",
            subject
                + " add up to more than its own "
                + own.text()
                + ", and are scaled down; Hadoop 3.4 refuses that");
      }
    }
  }

  private static boolean exceedsAmount(Capacity own, List<Capacity> shares, int resource) {
    Capacity.Part part = own.of(resource);
    return part.kind() == Kind.ABSOLUTE
        && Capacity.sum(shares, resource, Kind.ABSOLUTE) > part.value();
  }

  private static String describe(List<Queue> queues, String label) {
    int shown = 20;
    return queues.stream()
            .limit(shown)
            .map(queue -> queue.name + " " + queue.claim(label).guarantee().text())
            .collect(Collectors.joining(", "))
        + (queues.size() > shown ? ", ..." : "");
  }

  private static void checkMaximum(Queue queue, String label) {
    Capacity least = queue.claim(label).guarantee();
    Capacity most = queue.claim(label).maximum();
    Source source = queue.keys.source();
    for (int resource = 0; resource < source.resources.size(); resource++) {
      if (least.of(resource).kind() == most.of(resource).kind()
          && least.of(resource).value() > most.of(resource).value()) {
        source.warn(
            most.key(),
            most.text()
                + " is below the queue's capacity, "
                + least.text()
                + "; the maximum holds");
        return;
      }
    }
  }
}
