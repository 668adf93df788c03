package dev.heddle.core;

import dev.heddle.spi.policy.ApplicationView;
import java.util.function.IntConsumer;

/** An application's part of one partition. Its children are its asks. */
final class Claim extends Entry implements ApplicationView {
  final Application application;
  final Partition partition;
  UserShare user;

  Claim(Application application, UserShare user, Steps steps) {
    super(user.size(), steps);
    this.application = application;
    this.partition = user.leaf.partition;
    this.user = user;
  }

  /** Adds to what it and everything above it hold; follow with {@link DemandTree#publish}. */
  void charge(long[] size, long times) {
    add(size, times);
    chargeAncestors(size, times);
  }

  void chargeAncestors(long[] size, long times) {
    user.add(size, times);
    user.recountShare();
    if (user.waitingAsks > 0) {
      user.leaf.activeUse.add(size, times);
    }
    for (QueueShare queue = user.leaf; queue != null; queue = queue.parent) {
      queue.add(size, times);
      queue.ranked = false;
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
