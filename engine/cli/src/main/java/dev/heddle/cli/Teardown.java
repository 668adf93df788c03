package dev.heddle.cli;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Undoes what a command has set up, latest first, whether it ends by itself or by a signal. */
final class Teardown {
  private final Console console;
  private final Deque<Runnable> steps = new ArrayDeque<>();
  private volatile boolean signalled;
  private boolean closed;

  Teardown(Console console) {
    this.console = console;
  }

  /** Opens something and arranges its closing, as one step that no signal can split. */
  synchronized <T> T open(Supplier<T> opener, Consumer<T> closer) {
    if (closed || signalled) {
      throw Failure.silent();
    }
    T opened = opener.get();
    steps.push(() -> closer.accept(opened));
    return opened;
  }

  /** Leaves in place all that has been opened. */
  synchronized void keep() {
    steps.clear();
  }

  /** After a signal, errors are only the teardown's echoes. */
  boolean wasSignalled() {
    return signalled;
  }

  void onSignal() {
    signalled = true;
    console.silence();
    close();
  }

  synchronized void close() {
    closed = true;
    while (!steps.isEmpty()) {
      try {
        steps.pop().run();
      } catch (RuntimeException e) {
        console.lastWords(String.valueOf(e.getMessage()));
      }
    }
  }
}
