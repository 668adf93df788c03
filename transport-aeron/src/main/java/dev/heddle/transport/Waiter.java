package dev.heddle.transport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The one place where an endpoint's thread blocks: on all its sockets, and for a wake-up. */
final class Waiter implements AutoCloseable {
  private final Selector selector;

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
      selector.selectNow(Waiter::runHandler);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void await(long timeoutMillis) {
    blocked = true;
    try {
      if (!woken && timeoutMillis > 0) {
        selector.select(key -> {}, timeoutMillis);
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

  private static void runHandler(SelectionKey key) {
    if (key.attachment() instanceof Runnable handler) {
      handler.run();
    }
  }
}
