package dev.heddle.policies.capacity;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Amounts;
import java.util.List;

/** Which resources count, and the smallest container in each. */
record Sizes(List<PluginSettings.Resource> resources, boolean countsVcores) {
  boolean counts(int resource) {
    return countsVcores || resource != Amounts.VCORES;
  }

  /** The smallest container's dominant share of memory and vcores. Never 0. */
  double smallestShare(long[] total) {
    double share = 0;
    for (int resource : new int[] {Amounts.MEMORY, Amounts.VCORES}) {
      if (counts(resource) && total[resource] > 0) {
        share = Math.max(share, (double) smallest(resource) / (double) total[resource]);
      }
    }
    return share > 0 ? share : 1;
  }

  /** Rounds a limit up to a whole number of the smallest containers. */
  long roundUp(double amount, int resource) {
    double smallest = (double) smallest(resource);
    return (long) (Math.ceil(amount / smallest - Allotments.SLACK) * smallest);
  }

  String name(int resource) {
    return resource < resources.size() ? resources.get(resource).name() : "resource " + resource;
  }

  private long smallest(int resource) {
    return resource < resources.size() ? Math.max(1, resources.get(resource).minimum()) : 1;
  }
}
