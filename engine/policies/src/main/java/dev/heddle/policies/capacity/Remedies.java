package dev.heddle.policies.capacity;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Limit;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** For each limit, the sentence that names the setting, its value and a value that would do. */
final class Remedies {
  private static final MathContext TWO_DIGITS_UP = new MathContext(2, RoundingMode.CEILING);
  private static final String MORE_NODES = "No setting allows that much: add nodes.";

  private final Allotments allotments;
  private final Defaults defaults;
  private final Sizes sizes;
  private final int index;
  private final Queue queue;
  private final Queue.Claim claim;
  private final String user;
  private final Amounts needed;

  Remedies(
      Allotments allotments,
      Defaults defaults,
      Sizes sizes,
      int index,
      String user,
      Amounts needed) {
    this.allotments = allotments;
    this.defaults = defaults;
    this.sizes = sizes;
    this.index = index;
    this.user = user;
    this.needed = needed;
    queue = allotments.layout.queues.get(index);
    claim = queue.claim(allotments.label);
  }

  String of(Limit limit) {
    LeafRules leaf = queue.leaf;
    double count = (double) needed.get(0);
    return switch (limit) {
      case CEILING -> ceiling(queue);
      case USER -> leaf == null ? "" : user(leaf);
      case MASTERS -> masters(1);
      case USER_MASTERS -> leaf == null ? "" : userMasters(leaf);
      case RUNNING_APPLICATIONS -> raise(queue.runningApplications, count);
      case USER_RUNNING_APPLICATIONS -> raise(defaults.runningApplications(user), count);
      case APPLICATIONS ->
          leaf == null ? raise(defaults.clusterApplications, count) : applications(leaf, count);
      case USER_APPLICATIONS ->
          leaf == null
              ? ""
              : applications(
                  leaf, Math.ceil(count / Math.max(leaf.userPartOfApplications(), 1e-4)));
      case CONTAINER_SIZE -> containerSize();
    };
  }

  /** Names the nearest queue, going up, whose own maximum can make the difference. */
  private String ceiling(Queue limited) {
    Capacity maximum = limited.claim(allotments.label).maximum();
    double[] own = allotments.maximum[allotments.layout.queues.indexOf(limited)];
    double[] above =
        limited.parent == null
            ? allotments.guaranteed[0]
            : allotments.maximum[allotments.layout.queues.indexOf(limited.parent)];
    double ofParent = timesOver(above);
    if (ofParent > 1) {
      return limited.parent == null ? MORE_NODES : ceiling(limited.parent);
    }
    if (maximum.named().isEmpty()) {
      return raise(
          maximum.key(), maximum.text(), Dial.format(Math.ceil(ofParent * 100 - Allotments.SLACK)));
    }
    String amounts =
        maximum.named().keySet().stream()
            .sorted()
            .filter(resource -> resource < own.length)
            .map(
                resource ->
                    (resource == Amounts.MEMORY ? "memory" : sizes.name(resource))
                        + "="
                        + Math.max(needed.get(resource), (long) own[resource]))
            .collect(Collectors.joining(",", "[", "]"));
    return raise(maximum.key(), maximum.text(), amounts);
  }

  private String user(LeafRules leaf) {
    double weight = queue.userWeights.getOrDefault(user, 1.0);
    if (weight == 0) {
      return raise(weightKey(), "0", "1");
    }
    double guarantee = allotments.steps(allotments.guaranteed[index]);
    double factor = allotments.steps(needed) / Math.max(guarantee, 1) / weight;
    if (guarantee > 0 && leaf.userFactor.value() >= 0 && factor > leaf.userFactor.value()) {
      return raise(leaf.userFactor, roundUp(factor));
    }
    if (leaf.userPercent.value() < 100) {
      double percent = guarantee > 0 ? Math.min(100, Math.ceil(factor * 100)) : 100;
      return raise(leaf.userPercent, percent > leaf.userPercent.value() ? percent : 100);
    }
    return weight < 1 ? raise(weightKey(), Dial.format(weight), "1") : ceiling(queue);
  }

  private String weightKey() {
    return queue.keys.key("user-settings." + user + ".weight");
  }

  private String userMasters(LeafRules leaf) {
    // The least that the user's part can be, however many other users come.
    double part = CapacityPolicy.userPartOfMasters(queue, leaf, user, Integer.MAX_VALUE);
    double share = timesOver(allotments.guaranteed[index]);
    if (share / part > 1 && Double.isFinite(share / part) && claim.masterShare().value() > 0) {
      if (leaf.userFactor.value() > 0 && leaf.userPercent.value() > 0) {
        return raise(
            leaf.userFactor,
            roundUp(leaf.userFactor.value() * share / part / claim.masterShare().value()));
      }
    }
    return masters(Math.min(1, part));
  }

  private String masters(double part) {
    double share = timesOver(allotments.guaranteed[index]) / part;
    if (share <= 1) {
      return raise(claim.masterShare(), roundUp(share));
    }
    Capacity guarantee = claim.guarantee();
    String dial =
        claim.masterShare().key() + " (now " + Dial.format(claim.masterShare().value()) + ")";
    return timesOver(allotments.guaranteed[0]) > 1
        ? "No value of " + dial + " allows that much: add nodes."
        : "No value of "
            + dial
            + " is sure to allow that much: raise "
            + guarantee.key()
            + " from "
            + guarantee.text()
            + " too.";
  }

  private String applications(LeafRules leaf, double count) {
    return leaf.applications.value() >= 0
        ? raise(leaf.applications, count)
        : "Set "
            + leaf.applications.key()
            + " to "
            + Dial.format(count)
            + "; unset, it is the queue's part of "
            + defaults.clusterApplications.key()
            + ".";
  }

  private String containerSize() {
    return new TreeMap<>(queue.largestContainer)
        .entrySet().stream()
            .filter(size -> size.getKey() < needed.size())
            .filter(size -> (double) needed.get(size.getKey()) > size.getValue().value())
            .map(
                size -> {
                  Dial dial = size.getValue();
                  String resource =
                      dial.key().endsWith("allocation") ? sizes.name(size.getKey()) + " in " : "";
                  return raise(
                      resource + dial.key(),
                      Dial.format(dial.value()),
                      Long.toString(needed.get(size.getKey())));
                })
            .collect(Collectors.joining(" "));
  }

  /** How many times these amounts it takes to cover what is needed. */
  private double timesOver(double[] amounts) {
    double times = 0;
    for (int resource = 0; resource < amounts.length; resource++) {
      if (sizes.counts(resource) && needed.get(resource) > 0) {
        times = Math.max(times, (double) needed.get(resource) / amounts[resource]);
      }
    }
    return times;
  }

  private static double roundUp(double value) {
    return BigDecimal.valueOf(value * (1 - 1e-12)).round(TWO_DIGITS_UP).doubleValue();
  }

  private static String raise(Dial dial, double enough) {
    return raise(dial.key(), Dial.format(dial.value()), Dial.format(enough));
  }

  private static String raise(String key, String value, String enough) {
    return "Raise " + key + " from " + value + " to " + enough + ".";
  }
}
