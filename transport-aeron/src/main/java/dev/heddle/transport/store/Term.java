package dev.heddle.transport.store;

import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** One spell of leadership, and the only way to read or write the store. */
public interface Term {
  /** The most bytes in one value. */
  int MAX_VALUE_BYTES = 32 << 20;

  /** All that earlier terms committed. It does not show this term's writes. */
  SortedMap<String, byte[]> contents();

  /**
   * Makes all the changes or none, after those of earlier calls. Never blocks. Once the term has
   * ended it does nothing. A write that was under way then may or may not be in the next term's
   * contents, but never commits later than that.
   *
   * @param changes null removes the key; the arrays must not change afterwards
   * @param onCommitted run by {@link #poll} once a majority has synced the changes
   * @throws IllegalArgumentException if a key, a value or the whole is over its limit
   */
  void write(Map<String, byte @Nullable []> changes, Runnable onCommitted);

  /** Runs the callbacks of committed writes, in order, and returns how many. */
  int poll();

  /** Sets what to call, from any thread, when {@link #poll} has work. */
  void onReady(Runnable wakeup);

  /**
   * Cheap. False once deposed, and for as long as a majority has not confirmed this term lately, as
   * just after a pause. No two members' terms return true at once.
   */
  boolean isLeading();
}
