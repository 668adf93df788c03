package dev.heddle.core;

import dev.heddle.spi.policy.ApplicationView;
import java.util.function.IntConsumer;

/** An application's part of one partition. Its children are its asks. */
final class Claim extends Entry implements ApplicationView {
  final Application application;
  final Partition partition;
  UserShare user;

  /** How many of its asks are in the tree. */
  int contending;

  Claim(Application application, UserShare user, Steps steps) {
    super(user.size(), steps);
    this.application = application;
    this.partition = user.leaf.partition;
    this.user = user;
  }

  /** Adds to what it and everything above it hold; follow with {@link DemandTree#publish}. */
  void charge(long[] size, long times) {
    add(amounts, size, times);
    chargeAncestors(size, times);
  }

  void chargeAncestors(long[] size, long times) {
    add(user.amounts, size, times);
    if (user.waitingAsks > 0) {
      add(user.leaf.activeUse.amounts, size, times);
    }
    for (QueueShare queue = user.leaf; queue != null; queue = queue.parent) {
      add(queue.amounts, size, times);
    }
  }

  /** The visitor may destroy the ask that it is given. */
  void forEachAsk(IntConsumer visitor) {
    for (int slot = 0; slot < children.slots(); slot++) {
      if (children.value(slot) >= 0) {
        visitor.accept(children.value(slot));
      }
    }
  }

  @Override
  public int number() {
    return application.number;
  }

  @Override
  public int priority() {
    return application.priority;
  }

  @Override
  public QueueShare queue() {
    return user.leaf;
  }
}
