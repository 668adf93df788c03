package dev.heddle.policies.fair;

import java.util.Locale;
import java.util.Optional;

/** How a queue shares among its children or its applications. */
enum Order {
  FIFO("FifoPolicy"),
  /** By memory alone. */
  FAIR("FairSharePolicy"),
  /** By the resource of which each holds the largest share. */
  DRF("DominantResourceFairnessPolicy");

  private static final String PACKAGE =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.";

  private final String hadoopClass;

  Order(String hadoopClass) {
    this.hadoopClass = PACKAGE + hadoopClass;
  }

  static Optional<Order> named(String name) {
    for (Order order : values()) {
      if (order.name().equals(name.toUpperCase(Locale.ROOT)) || order.hadoopClass.equals(name)) {
        return Optional.of(order);
      }
    }
    return Optional.empty();
  }
}
