package dev.heddle.runtime;

import java.nio.ByteBuffer;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * The body of a {@link Reply} that is written as things happen. It holds no thread, and one piece
 * at most, so a slow client costs nothing more. That a client has gone shows only when a write
 * fails. One thread at a time may use it.
 */
public final class Outlet {
  private record Exchange(Response response, Callback done) {}

  private final byte[] first;
  private volatile @Nullable Exchange exchange;
  private volatile boolean writing;
  private volatile boolean failed;
  private boolean closed;

  /** The first piece goes out at once, with the headers. */
  public Outlet(byte[] first) {
    this.first = first;
  }

  synchronized void open(Response response, Callback done) {
    if (closed) {
      response.write(true, BufferUtil.EMPTY_BUFFER, done);
    } else {
      send(response, first);
      exchange = new Exchange(response, done);
    }
  }

  /** Whether it takes a piece now. */
  public boolean isReady() {
    return exchange != null && !writing && !failed && !closed;
  }

  /** Whether the client has gone. The outlet must still be closed. */
  public boolean hasFailed() {
    return failed;
  }

  /** Only while it {@link #isReady}. */
  public void write(byte[] piece) {
    Exchange open = exchange;
    if (open == null || !isReady()) {
      throw new IllegalStateException("the outlet is not ready");
    }
    send(open.response, piece);
  }

  /** Ends the reply, or drops the connection if the last piece has not been taken. */
  public synchronized void close() {
    Exchange open = exchange;
    if (open != null && isReady()) {
      open.response.write(true, BufferUtil.EMPTY_BUFFER, open.done);
    } else if (open != null && !closed) {
      open.done.failed(new EofException("the client has stopped reading"));
    }
    closed = true;
  }

  private void send(Response response, byte[] piece) {
    writing = true;
    response.write(
        false, ByteBuffer.wrap(piece), Callback.from(() -> writing = false, gone -> failed = true));
  }
}
