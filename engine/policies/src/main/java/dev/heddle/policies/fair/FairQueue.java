package dev.heddle.policies.fair;

import dev.heddle.policies.AccessList;
import dev.heddle.spi.policy.Amounts;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A queue, with all that it sets, inherits or takes from the file's defaults. */
final class FairQueue {
  final String name;
  final String path;
  final @Nullable FairQueue parent;
  final boolean leaf;

  /** False for one that a placement rule made. */
  final boolean declared;

  final Map<String, FairQueue> children = new LinkedHashMap<>();

  final double weight;
  final Order order;
  final Quota minimum;
  final Sourced<Quota> maximum;
  final Sourced<Quota> largestContainer;
  final Sourced<Integer> maxRunning;
  final Sourced<Double> masterShare;
  final Starvation starvation;
  final boolean preemptable;
  final AccessList submitters;
  final AccessList administrators;

  private final Optional<Sourced<Quota>> createdChildMaximum;

  /** Takes from {@code own} what has effect on this kind of queue. */
  FairQueue(
      String name,
      @Nullable FairQueue parent,
      boolean leaf,
      boolean declared,
      Fields own,
      Defaults defaults) {
    this.name = name;
    this.path = parent == null ? name : parent.path + "." + name;
    this.parent = parent;
    this.leaf = leaf;
    this.declared = declared;

    weight = own.weight("weight").orElse(1.0);
    Order wanted = own.order("schedulingPolicy").orElse(defaults.order()).value();
    order = wanted == Order.FIFO && !leaf ? Order.FAIR : wanted;
    minimum = own.quota("minResources", 0).map(Sourced::value).orElse(Quota.NONE);
    maximum =
        own.quota("maxResources", Long.MAX_VALUE)
            .or(() -> declared || parent == null ? Optional.empty() : parent.createdChildMaximum)
            .orElse(defaults.maximum());
    createdChildMaximum = leaf ? Optional.empty() : own.quota("maxChildResources", Long.MAX_VALUE);
    largestContainer =
        own.quota("maxContainerAllocation", Long.MAX_VALUE)
            .orElse(parent == null ? Sourced.byDefault(Quota.UNLIMITED) : parent.largestContainer);
    maxRunning = own.count("maxRunningApps").orElse(defaults.queueRunning());
    masterShare =
        leaf ? own.share("maxAMShare").orElse(defaults.masterShare()) : defaults.masterShare();
    starvation = (parent == null ? defaults.starvation() : parent.starvation).overriddenBy(own);
    preemptable =
        own.flag("allowPreemptionFrom").orElse(true) && (parent == null || parent.preemptable);
    AccessList unset = parent == null ? AccessList.EVERYONE : AccessList.NOBODY;
    submitters = own.accessList("aclSubmitApps").orElse(unset);
    administrators = own.accessList("aclAdministerApps").orElse(unset);
  }

  boolean competesByDominantShare() {
    return parent != null && parent.order == Order.DRF;
  }

  /** As in Hadoop, a minimum above the maximum raises it. */
  long ceiling(int resource, Amounts total) {
    return Math.max(maximum.value().of(resource, total), minimum.of(resource, total));
  }
}
