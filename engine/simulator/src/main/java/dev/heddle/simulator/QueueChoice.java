package dev.heddle.simulator;

import dev.heddle.config.Printable;
import dev.heddle.core.QueueStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides which queue each job goes to, or leaves that to the policy's placement rules. */
final class QueueChoice {
  static final String RULES = "rules";
  static final String SHARES = "shares";
  static final String EVEN = "even";

  private record Hand(String leaf, int order, double weight, long dealt) {
    double due() {
      return ((double) dealt + 0.5) / weight;
    }
  }

  private final List<QueueStatus> leaves;
  private final List<QueueStatus> open;
  private final List<String> notes;

  QueueChoice(List<QueueStatus> leaves, List<Node> nodes, List<String> notes) {
    this.leaves = leaves;
    this.notes = notes;
    Set<String> labels = nodes.stream().map(Node::label).collect(Collectors.toSet());
    List<QueueStatus> usable =
        leaves.stream()
            .filter(leaf -> !leaf.spec().isStopped() && leaf.spec().maxApplications() > 0)
            .filter(leaf -> labels.contains(leaf.spec().defaultLabel()))
            .toList();
    open = usable.isEmpty() ? leaves : usable;
  }

  /**
   * Chooses for each job.
   *
   * @param mode a constant of this class, or a list such as {@code etl=3,adhoc}
   * @param why the start of a sentence that says why the jobs are dealt out
   */
  List<Entry> choose(List<Job> jobs, String mode, String why) {
    if (mode.equals(RULES) || leaves.isEmpty()) {
      notes.add("The policy's placement rules put each job in a queue, by its queue and user.");
      return jobs.stream().map(job -> new Entry(job, "")).toList();
    }
    boolean listed = !mode.equals(SHARES) && !mode.equals(EVEN);
    Map<String, Double> weights = listed ? listed(mode) : weights(open, mode);
    if (leaves.size() > 1) {
      notes.add(
          why
              + (weights.size() == 1
                  ? "every job runs in " + weights.keySet().iterator().next()
                  : "the jobs are dealt in turn to "
                      + weights.size()
                      + " of the "
                      + leaves.size()
                      + " leaf queues, "
                      + (Set.copyOf(weights.values()).size() == 1
                          ? "evenly"
                          : "in proportion to "
                              + (listed ? "the weights given" : "their guarantees")))
              + ", whatever the placement rules and access lists say."
              + (listed ? "" : " --queues chooses another way."));
    }
    PriorityQueue<Hand> hands = hands(weights);
    return jobs.stream().map(job -> new Entry(job, deal(hands))).toList();
  }

  /** Keeps what was chosen under another configuration, so that both get the same demand. */
  List<Entry> follow(List<Entry> earlier, List<QueueStatus> earlierLeaves) {
    if (leaves.isEmpty() || earlier.get(0).leaf().isEmpty()) {
      return choose(earlier.stream().map(Entry::job).toList(), RULES, "");
    }
    Set<String> present = paths(leaves);
    Set<String> old = paths(earlierLeaves);
    List<QueueStatus> added = open.stream().filter(leaf -> !old.contains(leaf.path())).toList();
    PriorityQueue<Hand> hands = hands(weights(added.isEmpty() ? open : added, SHARES));
    List<Entry> entries = new ArrayList<>();
    long moved = 0;
    for (Entry entry : earlier) {
      boolean stays = present.contains(entry.leaf());
      moved += stays ? 0 : 1;
      entries.add(stays ? entry : new Entry(entry.job(), deal(hands)));
    }
    if (leaves.size() > 1 || moved > 0) {
      notes.add(
          "Each job keeps the queue that it had under the first configuration"
              + (moved == 0
                  ? "."
                  : Words.format(
                      ", except for %s whose queue is gone: those are dealt to the %s leaf queues by their guarantees.",
                      Words.count(moved, "job"), added.isEmpty() ? "remaining" : "new")));
    }
    return entries;
  }

  private static Set<String> paths(List<QueueStatus> queues) {
    return queues.stream().map(QueueStatus::path).collect(Collectors.toSet());
  }

  /** Even, if some guarantee is not a share or none is above nothing. */
  private static Map<String, Double> weights(List<QueueStatus> among, String mode) {
    boolean byShare =
        mode.equals(SHARES)
            && among.stream().allMatch(leaf -> leaf.spec().guaranteedShare().isPresent())
            && among.stream().anyMatch(leaf -> leaf.spec().guaranteedShare().orElse(0) > 0);
    Map<String, Double> weights = new LinkedHashMap<>();
    for (QueueStatus leaf : among) {
      double weight = byShare ? leaf.spec().guaranteedShare().orElse(0) : 1;
      if (weight > 0) {
        weights.put(leaf.path(), weight);
      }
    }
    return weights;
  }

  private Map<String, Double> listed(String list) {
    Map<String, Double> weights = new LinkedHashMap<>();
    for (String item : list.split(",", -1)) {
      String[] parts = item.split("=", 2);
      String weight = parts.length == 1 ? "1" : parts[1].strip();
      if (!weight.matches("[0-9]{1,9}(\\.[0-9]{1,9})?") || Double.parseDouble(weight) == 0) {
        throw new ReplayException(
            "--queues: the weight in " + Printable.quote(item) + " must be a number above 0");
      }
      weights.merge(leafNamed(parts[0].strip()), Double.parseDouble(weight), Double::sum);
    }
    return weights;
  }

  private String leafNamed(String name) {
    List<String> paths = leaves.stream().map(QueueStatus::path).toList();
    for (String path : List.of(name, "root." + name)) {
      if (paths.contains(path)) {
        return path;
      }
    }
    List<String> matches = paths.stream().filter(path -> path.endsWith("." + name)).toList();
    if (matches.size() != 1) {
      throw new ReplayException(
          Words.format(
              "--queues: %s names %s leaf queue; use shares, even, rules or some of %s",
              Printable.quote(name),
              matches.isEmpty() ? "no" : "more than one",
              (matches.isEmpty() ? paths : matches)
                  .stream().limit(20).collect(Collectors.joining(", "))));
    }
    return matches.get(0);
  }

  private static PriorityQueue<Hand> hands(Map<String, Double> weights) {
    PriorityQueue<Hand> hands =
        new PriorityQueue<>(Comparator.comparingDouble(Hand::due).thenComparingInt(Hand::order));
    weights.forEach((leaf, weight) -> hands.add(new Hand(leaf, hands.size(), weight, 0)));
    return hands;
  }

  private static String deal(PriorityQueue<Hand> hands) {
    Hand hand = hands.remove();
    hands.add(new Hand(hand.leaf, hand.order, hand.weight, hand.dealt + 1));
    return hand.leaf;
  }
}
