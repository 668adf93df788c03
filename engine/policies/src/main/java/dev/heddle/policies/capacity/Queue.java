package dev.heddle.policies.capacity;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Values;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One queue's settings, with what it inherits, and its place in the tree. */
final class Queue {
  static final String MASTER_SHARE = "maximum-am-resource-percent";
  static final String LABELS = "accessible-node-labels";
  private static final String ORDER = "ordering-policy";

  /** A queue's claim on the nodes of one label. */
  record Claim(Capacity guarantee, Capacity maximum, Dial masterShare) {}

  final String name;
  final String path;
  final @Nullable Queue parent;
  final List<Queue> children = new ArrayList<>();
  final Keys keys;
  final Creation creation;

  /** Null for a parent. */
  final @Nullable LeafRules leaf;

  final boolean stopped;
  final boolean preemptable;
  final boolean ordersByPriority;
  final boolean ordersFairly;
  final int priority;
  final Dial runningApplications;
  final Set<String> labels;
  final String defaultLabel;
  final Map<Integer, Dial> largestContainer;
  final Map<String, Double> userWeights;

  /** By label, with the empty string for unlabelled nodes. */
  final Map<String, Claim> claims = new HashMap<>();

  private final Claim unlabelled;
  private final AccessList submitters;
  private final AccessList administrators;

  /**
   * Reads a queue, which is not yet among its parent's children.
   *
   * @param unsetGuarantee its capacity if it sets none
   */
  Queue(
      String name,
      @Nullable Queue parent,
      Keys keys,
      Creation creation,
      @Nullable LeafRules leaf,
      Capacity.Part unsetGuarantee,
      Defaults defaults) {
    this.name = name;
    this.parent = parent;
    this.keys = keys;
    this.creation = creation;
    this.leaf = leaf;
    path = parent == null ? name : parent.path + "." + name;
    stopped = stopped(keys, parent);
    preemptable = !keys.flag("disable_preemption", parent != null && !parent.preemptable);
    String order = order(keys, leaf != null);
    ordersFairly = order.equals("fair");
    ordersByPriority =
        order.isEmpty()
            ? parent != null && parent.ordersByPriority
            : order.equals("priority-utilization");
    priority = (int) keys.number("priority", Integer.MIN_VALUE, Integer.MAX_VALUE, 0).value();
    runningApplications = keys.count("max-parallel-apps", defaults.runningApplications.value());
    AccessList unsetList = parent == null ? AccessList.EVERYONE : AccessList.NOBODY;
    submitters = keys.accessList("acl_submit_applications", unsetList);
    administrators = keys.accessList("acl_administer_queue", unsetList);
    labels = labels(keys, parent);
    defaultLabel = defaultLabel(keys, parent, labels);
    largestContainer = largestContainer(keys, parent);
    userWeights = userWeights(keys, parent);
    unlabelled =
        claim(
            keys,
            "",
            unsetGuarantee,
            leaf == null ? defaults.masterShare : leaf.masterShare,
            parent == null,
            leaf != null);
    claims.put("", unlabelled);
    for (String property : List.of("capacity", "maximum-capacity", MASTER_SHARE)) {
      for (String label : keys.namesBetween(LABELS + ".", "." + property)) {
        claims.put(
            label,
            claim(
                keys,
                labelPrefix(label),
                Capacity.NOTHING,
                unlabelled.masterShare,
                parent == null,
                leaf != null));
      }
    }
  }

  Claim claim(String label) {
    Claim claim = claims.get(label);
    if (claim != null) {
      return claim;
    }
    String prefix = labelPrefix(label);
    return new Claim(
        new Capacity(keys.key(prefix + "capacity"), "0", Map.of(), Capacity.NOTHING),
        new Capacity(keys.key(prefix + "maximum-capacity"), "100", Map.of(), Capacity.EVERYTHING),
        unlabelled.masterShare);
  }

  /** As in Hadoop, a right to a queue holds for all below it, and administrators may submit. */
  boolean permits(Caller caller, Access access) {
    return administrators.allows(caller)
        || (access == Access.SUBMIT && submitters.allows(caller))
        || (parent != null && parent.permits(caller, access));
  }

  private static String labelPrefix(String label) {
    return LABELS + "." + label + ".";
  }

  private static Claim claim(
      Keys keys, String prefix, Capacity.Part unset, Dial masterShare, boolean root, boolean leaf) {
    String property = prefix + "capacity";
    if (root && !keys.text(property).matches("|100(\\.0*)?f?|.*[w\\]]")) {
      keys.warn(property, "the root always has 100, not " + Values.quote(keys.text(property)));
    }
    return new Claim(
        root
            ? new Capacity(keys.key(property), "100", Map.of(), Capacity.EVERYTHING)
            : Capacity.guarantee(keys, property, unset),
        Capacity.maximum(keys, prefix + "maximum-capacity"),
        leaf && !prefix.isEmpty() ? Defaults.masterShare(keys, prefix, masterShare) : masterShare);
  }

  private static boolean stopped(Keys keys, @Nullable Queue parent) {
    String state = keys.text("state").toUpperCase(Locale.ROOT);
    if (!List.of("", "RUNNING", "STOPPED").contains(state)) {
      keys.refuse("state", Values.quote(keys.text("state")) + " must be RUNNING or STOPPED");
    }
    if (parent == null || !parent.stopped) {
      return state.equals("STOPPED");
    }
    if (state.equals("RUNNING")) {
      keys.warn("state", "the queue is stopped all the same, because " + parent.path + " is");
    }
    return true;
  }

  /** The order's short name, or the empty string if none applies. */
  private static String order(Keys keys, boolean leaf) {
    String text = keys.text(ORDER);
    String order =
        switch (text.substring(text.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)) {
          case "" -> "";
          case "fifo", "fifoorderingpolicy", "fifo-for-pending-apps", "fifo-with-partitions" ->
              "fifo";
          case "fair", "fairorderingpolicy" -> "fair";
          case "utilization" -> "utilization";
          case "priority-utilization" -> "priority-utilization";
          default -> {
            String choices = leaf ? "fifo or fair" : "utilization or priority-utilization";
            keys.refuse(ORDER, Values.quote(text) + " must be " + choices);
            yield "";
          }
        };
    if (order.isEmpty() || leaf != order.endsWith("utilization")) {
      return order;
    }
    keys.warn(
        ORDER,
        order
            + (leaf
                ? " orders queues, and this is a leaf"
                : " orders applications, and this is a parent")
            + ", so it has no effect; Hadoop 3.4 refuses it");
    return "";
  }

  private static Set<String> labels(Keys keys, @Nullable Queue parent) {
    Set<String> own = Set.copyOf(keys.list(LABELS));
    if (parent == null) {
      return Set.of(QueueSpec.ANY_LABEL);
    }
    if (!keys.has(LABELS)) {
      return parent.labels;
    }
    if (!parent.labels.contains(QueueSpec.ANY_LABEL) && !parent.labels.containsAll(own)) {
      keys.warn(LABELS, "names a label that " + parent.path + " lacks; Hadoop 3.4 refuses that");
    }
    return own;
  }

  private static String defaultLabel(Keys keys, @Nullable Queue parent, Set<String> labels) {
    String property = "default-node-label-expression";
    String label = keys.text(property);
    if (!keys.has(property) && parent != null && labels.containsAll(parent.labels)) {
      return parent.defaultLabel;
    }
    if (label.contains("&&") || label.contains("||")) {
      keys.refuse(property, Values.quote(label) + " must be one label");
    } else if (!label.isEmpty()
        && !labels.contains(label)
        && !labels.contains(QueueSpec.ANY_LABEL)) {
      keys.refuse(property, Values.quote(label) + " is not among the queue's " + LABELS);
    }
    return label;
  }

  private static Map<Integer, Dial> largestContainer(Keys keys, @Nullable Queue parent) {
    Source source = keys.source();
    String property = "maximum-allocation";
    String key = keys.key(property);
    String list = keys.text(property);
    Map<Integer, Dial> own = new HashMap<>();
    if (list.isEmpty()) {
      own.put(Amounts.MEMORY, keys.count(property + "-mb", -1));
      own.put(Amounts.VCORES, keys.count(property + "-vcores", -1));
      own.values().removeIf(size -> size.value() < 0);
    } else {
      source
          .attempt(() -> Capacity.list(source, key, list, true), Map.<Integer, Capacity.Part>of())
          .forEach(
              (resource, part) -> {
                if (part.kind() != Capacity.Kind.ABSOLUTE) {
                  source.refuse(key, "takes amounts, not percentages or weights");
                }
                own.put(resource, new Dial(key, part.value()));
              });
    }
    own.forEach(
        (index, size) -> {
          PluginSettings.Resource resource = source.resources.get(index);
          if (size.value() > (double) resource.maximum()) {
            source.warn(
                size.key(),
                "the cluster's maximum allocation of %s, %s, is lower and holds; Hadoop 3.4 refuses that"
                    .formatted(resource.name(), resource.maximum()));
          }
        });
    if (parent != null) {
      parent.largestContainer.forEach(own::putIfAbsent);
    }
    return Map.copyOf(own);
  }

  private static Map<String, Double> userWeights(Keys keys, @Nullable Queue parent) {
    Map<String, Double> inherited = parent == null ? Map.of() : parent.userWeights;
    List<String> users = keys.namesBetween("user-settings.", ".weight");
    if (users.isEmpty()) {
      return inherited;
    }
    Map<String, Double> weights = new HashMap<>(inherited);
    for (String user : users) {
      weights.put(user, keys.number("user-settings." + user + ".weight", 0, 1_000_000, 1).value());
    }
    return weights;
  }
}
