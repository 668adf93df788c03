package dev.heddle.transport;

import java.net.InetSocketAddress;

/**
 * What the hub and an uplink share. Neither has a thread: one thread at a time drives it, and only
 * what is marked thread-safe may be called from others.
 *
 * <pre>{@code
 * while (running) {
 *   int work = endpoint.poll(listener) + doOwnWork() + endpoint.flush();
 *   if (work == 0) {
 *     endpoint.idle(millisToNextTimer);
 *   }
 * }
 * }</pre>
 */
public interface Endpoint extends AutoCloseable {
  /** Transmits what was sent since the last flush, as far as it can. Returns the work done. */
  int flush();

  /**
   * Waits for input, a {@link #wakeup} or the timeout. May return sooner, and always does within 20
   * ms, because Aeron's timers run on this thread.
   */
  void idle(long timeoutMillis);

  /** Ends the current or the next {@link #idle}. Thread-safe and cheap. */
  void wakeup();

  /**
   * Starts a relay, through which {@link RelayLink}s reach the hub. At most once.
   *
   * @param address the TCP address to listen on; port 0 picks a free one
   * @return the address bound
   * @throws TransportException if it cannot be bound
   */
  InetSocketAddress openRelay(InetSocketAddress address);

  /** Zeros if it has no relay. Thread-safe. */
  RelayLoad relayLoad();

  /** How often input was discarded for this cause. Thread-safe. */
  long rejected(Rejection cause);

  /** Frees sockets and shared memory at once. Call it when no other thread is polling. */
  @Override
  void close();
}
