package dev.heddle.resourcemanager;

import dev.heddle.transport.store.Term;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.SortedMap;
import java.util.TreeMap;

/** A term over a map that outlives it. */
final class MemoryTerm implements Term {
  private final SortedMap<String, byte[]> store;
  private final Queue<Runnable> committed = new ArrayDeque<>();
  volatile boolean leading = true;

  MemoryTerm(SortedMap<String, byte[]> store) {
    this.store = store;
  }

  @Override
  public SortedMap<String, byte[]> contents() {
    return new TreeMap<>(store);
  }

  @Override
  public void write(Map<String, byte[]> changes, Runnable onCommitted) {
    changes.forEach((key, value) -> store.compute(key, (same, old) -> value));
    committed.add(onCommitted);
  }

  @Override
  public int poll() {
    int done = 0;
    for (; !committed.isEmpty(); done++) {
      committed.remove().run();
    }
    return done;
  }

  @Override
  public void onReady(Runnable wakeup) {}

  @Override
  public boolean isLeading() {
    return leading;
  }
}
