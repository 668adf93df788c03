package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import java.util.List;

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
}
