package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.PlacementSettings;
import dev.heddle.config.SecuritySettings;
import dev.heddle.core.Holding;
import dev.heddle.core.Timeouts;

/** The ResourceManager's settings, read once. Times are in milliseconds. */
record Settings(
    ResourceTypes types,
    Timeouts timeouts,
    Holding holding,
    int nodeHeartbeat,
    long suspectNodeTimeout,
    long finishGrace,
    long recoveryWait,
    int defaultAttempts,
    int mostAttempts,
    int applicationsPerUser,
    int completedApplications,
    int completedContainers) {

  static Settings from(Config config) {
    long heartbeat = config.get(ClusterSettings.NM_HEARTBEAT_INTERVAL).toMillis();
    long nodeExpiry = config.get(ClusterSettings.NM_EXPIRY).toMillis();
    ClusterSettings.checkNodeExpiry(config);
    int defaultAttempts = config.get(ClusterSettings.AM_MAX_ATTEMPTS);
    return new Settings(
        ResourceTypes.from(config),
        new Timeouts(
            Timeouts.suspectAfter(heartbeat),
            nodeExpiry,
            config.get(ClusterSettings.AM_EXPIRY).toMillis(),
            config.get(ClusterSettings.CONTAINER_ALLOCATION_EXPIRY).toMillis()),
        new Holding(
            config.get(PlacementSettings.RESERVED_PERCENT),
            config.get(PlacementSettings.GANG_HOLD).toMillis()),
        (int) Math.min(heartbeat, Integer.MAX_VALUE),
        config.get(ClusterSettings.AM_SUSPECT_NODE_TIMEOUT).toMillis(),
        config.get(ClusterSettings.AM_FINISH_GRACE).toMillis(),
        config.get(ClusterSettings.RECOVERY_WAIT).toMillis(),
        defaultAttempts,
        config.get(ClusterSettings.AM_GLOBAL_MAX_ATTEMPTS).orElse(defaultAttempts),
        config.get(SecuritySettings.APPLICATIONS_PER_USER),
        config.get(ClusterSettings.MAX_COMPLETED_APPLICATIONS),
        config.get(ClusterSettings.MAX_COMPLETED_CONTAINERS));
  }

  /** A second, unless masters expire so soon that they must be heard more often. */
  int masterHeartbeat() {
    return (int) Math.max(1, Math.min(1000, timeouts.masterExpiry() / 4));
  }
}
