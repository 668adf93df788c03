package dev.heddle.core;

/** One container, valid only during the call that receives it. */
public final class ContainerView {
  private final ContainerTable table;
  private final long unstartedExpiry;
  private int row;

  ContainerView(ContainerTable table, long unstartedExpiry) {
    this.unstartedExpiry = unstartedExpiry;
    this.table = table;
  }

  ContainerView of(int container) {
    row = container;
    return this;
  }

  /** A small number, from 0, that is this container's alone from its grant to its completion. */
  public int slot() {
    return row;
  }

  public int application() {
    return table.application(row);
  }

  public int attempt() {
    return ContainerTable.attemptOf(table.key(row));
  }

  /** From 1 in each attempt. */
  public long sequence() {
    return ContainerTable.sequenceOf(table.key(row));
  }

  public int node() {
    return table.node(row);
  }

  public int priority() {
    return table.priority(row);
  }

  public long requestId() {
    return table.requestId(row);
  }

  public long resource(int type) {
    return table.size(row)[type];
  }

  public boolean isMaster() {
    return table.isMaster(row);
  }

  /** When a container that has just been granted, and not started, expires. */
  public long startDeadline() {
    return Timeouts.after(table.grantedAt(row), unstartedExpiry);
  }

  /** Of a completed container. */
  public int exitStatus() {
    return table.exitStatus(row);
  }

  /** Of a completed container. */
  public String diagnostics() {
    return table.diagnostics(row);
  }
}
