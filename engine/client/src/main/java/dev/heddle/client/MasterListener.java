package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.Resource;
import java.util.List;
import java.util.Map;

/**
 * The callbacks of {@link MasterClient#listen}. One thread makes them, never with an empty list.
 * They may block and may call the client; heartbeats go on meanwhile.
 */
public interface MasterListener {
  /** See {@link Allocation#granted}. */
  void onGranted(List<Container> containers);

  /** See {@link Allocation#completed}. */
  void onCompleted(List<ContainerStatus> statuses);

  /** See {@link Allocation#updatedNodes}. */
  default void onNodesUpdated(List<NodeUpdate> nodes) {}

  /** See {@link Allocation#preemptionWarnings}. */
  default void onPreemptionWarnings(List<ContainerId> containers) {}

  /** See {@link Allocation#reprieves}. */
  default void onReprieves(List<ContainerId> containers) {}

  /** See {@link Allocation#resized}. */
  default void onResized(Map<ContainerId, Resource> sizes) {}
}
