package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ClusterKeys;

/** Serves Hadoop's protocols for the ResourceManager, from a class loader of its own. */
public interface Gateway {
  /** Starts to serve, and returns what stops that. */
  Runnable serve(GatewayAccess manager, Config config, ClusterKeys keys);

  /**
   * Adds to a Hadoop master's launch what lets it call as this attempt. Any thread may call this.
   *
   * @throws HeddleException if the submitted tokens cannot be read
   */
  void equipMaster(
      AttemptId attempt, LaunchContext submitted, LaunchContext.Builder launch, ClusterKeys keys);
}
