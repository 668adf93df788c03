package dev.heddle.transport.store;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A {@link Term}: the queues between its user and the store's thread. */
final class LeaderTerm implements Term {
  /** A write that is waiting for the log. */
  record Write(Map<String, byte @Nullable []> changes, int bytes, Runnable onCommitted) {}

  private final SortedMap<String, byte[]> contents;
  private final Runnable wakeStore;
  private final BooleanSupplier hasLease;
  private final Queue<Write> writes = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> committed = new ConcurrentLinkedQueue<>();
  private volatile Runnable wakeup = () -> {};
  private volatile boolean ended;

  LeaderTerm(SortedMap<String, byte[]> contents, Runnable wakeStore, BooleanSupplier hasLease) {
    this.contents = Collections.unmodifiableSortedMap(contents);
    this.wakeStore = wakeStore;
    this.hasLease = hasLease;
  }

  @Override
  public SortedMap<String, byte[]> contents() {
    return contents;
  }

  @Override
  public void write(Map<String, byte @Nullable []> changes, Runnable onCommitted) {
    Write write = new Write(new HashMap<>(changes), Changes.check(changes), onCommitted);
    if (!ended) {
      writes.add(write);
      wakeStore.run();
    }
  }

  @Override
  public int poll() {
    int count = 0;
    for (Runnable next = committed.poll(); next != null; next = committed.poll()) {
      next.run();
      count++;
    }
    return count;
  }

  @Override
  public void onReady(Runnable wakeup) {
    this.wakeup = wakeup;
    signal();
  }

  @Override
  public boolean isLeading() {
    return hasLease.getAsBoolean() && !ended;
  }

  @Nullable Write nextWrite() {
    return writes.poll();
  }

  void onCommitted(Runnable callback) {
    committed.add(callback);
  }

  void signal() {
    if (!committed.isEmpty()) {
      wakeup.run();
    }
  }

  void end() {
    ended = true;
    writes.clear();
  }
}
