package dev.heddle.protocol;

/** Whether a node is in service. */
public enum NodeState {
  NEW,
  RUNNING,
  UNHEALTHY,
  DECOMMISSIONING,
  DECOMMISSIONED,
  /** It fell silent for longer than the expiry interval. */
  LOST,
  REBOOTED,
  /** Its NodeManager stopped in good order. */
  SHUTDOWN
}
