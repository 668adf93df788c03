package dev.heddle.transport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The one place where an endpoint's thread blocks: on all its sockets, and for a wake-up. */
final class Waiter implements AutoCloseable {
  final Selector selector;

  /** The handlers of the sockets that ended the last wait. */
  private final ArrayDeque<Runnable> ready = new ArrayDeque<>();

  private final Consumer<SelectionKey> collector = this::collect;

  // The selector's own wake-up is not enough: dispatch() would swallow it.
  private volatile boolean woken;
  private volatile boolean blocked;

  Waiter() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new TransportException("cannot open a selector: " + e.getMessage(), e);
    }
  }

  SelectionKey register(SelectableChannel channel, int operations, @Nullable Runnable handler)
      throws ClosedChannelException {
    return channel.register(selector, operations, handler);
  }

  /** Runs the handlers of the sockets that are ready. */
  void dispatch() {
    try {
      if (ready.isEmpty() && !selector.keys().isEmpty()) {
        selector.selectNow(collector);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (Runnable handler; (handler = ready.poll()) != null; ) {
      handler.run();
    }
  }

  void await(long timeoutMillis) {
    ready.clear();
    blocked = true;
    try {
      if (!woken && timeoutMillis > 0) {
        selector.select(collector, timeoutMillis);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      blocked = false;
      woken = false;
    }
  }

  void wakeup() {
    if (!woken) {
      woken = true;
      if (blocked) {
        selector.wakeup();
      }
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(selector);
  }

  private void collect(SelectionKey key) {
    if (key.attachment() instanceof Runnable handler) {
      ready.add(handler);
    }
  }
}
