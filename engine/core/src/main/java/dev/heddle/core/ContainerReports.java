package dev.heddle.core;

import java.util.Arrays;

/**
 * What nodes say of their containers, gathered for {@link Scheduler#apply}. A container that has
 * run for a while has left the processor's caches, and fetching a dozen together takes little
 * longer than fetching one. Clear it and use it again.
 */
public final class ContainerReports {
  /** One report. */
  static final class Item {
    int node;
    int application;
    long key;
    boolean finished;
    int exitStatus;
    String diagnostics = "";

    /** The container's row: a guess until the report is applied, and {@code NONE} if unknown. */
    int container;
  }

  private Item[] items = {};
  private int size;

  /** As {@link Scheduler#containerStarted}. */
  public void started(int node, int application, int attempt, long sequence) {
    add(node, application, attempt, sequence).finished = false;
  }

  /** As {@link Scheduler#containerFinished}. */
  @SuppressWarnings("ReferenceEquality") // It only spares a store.
  public void finished(
      int node, int application, int attempt, long sequence, int exitStatus, String diagnostics) {
    Item item = add(node, application, attempt, sequence);
    item.finished = true;
    item.exitStatus = exitStatus;
    if (item.diagnostics != diagnostics) {
      item.diagnostics = diagnostics;
    }
  }

  public int size() {
    return size;
  }

  /** Once they are applied: whether a report, counted from 0, was of a container on its node. */
  public boolean wasKnown(int index) {
    return items[index].container != RowTable.NONE;
  }

  public void clear() {
    size = 0;
  }

  Item get(int index) {
    return items[index];
  }

  private Item add(int node, int application, int attempt, long sequence) {
    if (size == items.length) {
      Item[] old = items;
      items = new Item[Math.max(16, 2 * size)];
      Arrays.setAll(items, index -> index < old.length ? old[index] : new Item());
    }
    Item item = items[size++];
    item.node = node;
    item.application = application;
    item.key = ContainerTable.keyOf(attempt, sequence);
    return item;
  }
}
