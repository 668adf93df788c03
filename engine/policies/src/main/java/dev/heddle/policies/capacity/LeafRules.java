package dev.heddle.policies.capacity;

/** The settings that only a leaf has. None is inherited from a parent. */
final class LeafRules {
  final Dial masterShare;
  final Dial userPercent;

  /** Negative for no limit. */
  final Dial userFactor;

  final Dial applications;
  final Priorities priorities;

  /** A leaf that was created the flexible way starts with no limit on users or masters. */
  LeafRules(Keys keys, Defaults defaults, boolean flexible) {
    masterShare =
        Defaults.masterShare(
            keys, "", flexible ? new Dial(keys.key(Queue.MASTER_SHARE), 1) : defaults.masterShare);
    userPercent = keys.number("minimum-user-limit-percent", 0, 100, defaults.userPercent.value());
    userFactor = keys.count("user-limit-factor", flexible ? -1 : defaults.userFactor.value());
    applications = keys.count("maximum-applications", -1);
    priorities = new Priorities(keys, defaults.highestPriority);
  }

  /**
   * How many applications the leaf may hold: its own limit, or else its part of the cluster's.
   *
   * @param share its largest guarantee for any label; NaN if that depends on the cluster's size
   */
  int maxApplications(Defaults defaults, double share) {
    int cluster = defaults.clusterApplications.limit();
    if (applications.value() >= 0) {
      return applications.limit();
    }
    if (defaults.queueApplications.value() > 0) {
      return Math.min(cluster, defaults.queueApplications.limit());
    }
    return cluster == Integer.MAX_VALUE || Double.isNaN(share) ? cluster : part(cluster, share);
  }

  int maxApplicationsPerUser(int maxApplications) {
    return maxApplications == Integer.MAX_VALUE
        ? maxApplications
        : part(maxApplications, userPartOfApplications());
  }

  double userPartOfApplications() {
    return userFactor.value() < 0 ? 1 : Math.min(1, userPercent.value() / 100 * userFactor.value());
  }

  /** At least one, where Hadoop would round a small queue's limit down to none. */
  private static int part(int whole, double fraction) {
    return Math.min(whole, Math.max(1, (int) (whole * fraction + Allotments.SLACK)));
  }
}
