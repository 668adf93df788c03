package dev.heddle.runtime.metrics;

/** How a daemon is. Anyone may ask, so the words name nothing of the cluster. */
public enum Status {
  UP("it is doing its work"),
  STANDBY("another ResourceManager is active, or is yet to be elected"),
  RECOVERING("it has restarted, and grants nothing until more nodes are back"),
  NO_QUORUM("it has lost touch with the other ResourceManagers, and does nothing meanwhile"),
  UNREGISTERED("no ResourceManager answers it, or accepts it; its log says why"),
  UNHEALTHY("its disks or its health script have failed; 'heddle node status' says which"),
  STOPPING("it is shutting down"),
  STUCK("its main thread is held up; take a thread dump, and restart it");

  final String meaning;

  Status(String meaning) {
    this.meaning = meaning;
  }
}
