package dev.heddle.runtime;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousSocketChannel;
import java.nio.channels.CompletionHandler;
import java.util.function.Consumer;
import org.eclipse.jetty.io.AbstractConnection;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Pipes the connections that open with given bytes to another server, so that an HTTP port can
 * speak a second protocol. No thread waits for either side.
 */
final class Diversion extends AbstractConnectionFactory implements ConnectionFactory.Detecting {
  private static final int BUFFER_BYTES = 16 << 10;

  private final byte[] opening;
  private final InetSocketAddress target;

  Diversion(byte[] opening, InetSocketAddress target) {
    super("diverted");
    this.opening = opening.clone();
    this.target = target;
  }

  @Override
  public Detection detect(ByteBuffer buffer) {
    for (int i = 0; i < opening.length; i++) {
      if (i == buffer.remaining()) {
        return Detection.NEED_MORE_BYTES;
      }
      if (buffer.get(buffer.position() + i) != opening[i]) {
        return Detection.NOT_RECOGNIZED;
      }
    }
    return Detection.RECOGNIZED;
  }

  @Override
  public Connection newConnection(Connector connector, EndPoint endPoint) {
    return configure(new Pipe(connector, endPoint), connector, endPoint);
  }

  private final class Pipe extends AbstractConnection implements Connection.UpgradeTo {
    private final ByteBuffer inward = BufferUtil.allocate(BUFFER_BYTES);
    private final ByteBuffer outward = ByteBuffer.allocate(BUFFER_BYTES);
    private ByteBuffer alreadyRead = ByteBuffer.allocate(0);
    private volatile @Nullable AsynchronousSocketChannel server;

    Pipe(Connector connector, EndPoint client) {
      super(client, connector.getExecutor());
    }

    @Override
    public void onUpgradeTo(ByteBuffer buffer) {
      alreadyRead = buffer;
    }

    @Override
    public void onOpen() {
      super.onOpen();
      try {
        AsynchronousSocketChannel channel = AsynchronousSocketChannel.open();
        server = channel;
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.connect(
            target,
            this,
            then(
                connected -> {
                  toServer(channel, alreadyRead);
                  toClient(channel);
                }));
      } catch (IOException e) {
        close();
      }
    }

    @Override
    public void onFillable() {
      AsynchronousSocketChannel channel = server;
      try {
        BufferUtil.clear(inward);
        if (channel == null || getEndPoint().fill(inward) < 0) {
          close();
        } else {
          toServer(channel, inward);
        }
      } catch (IOException e) {
        close();
      }
    }

    @Override
    public void onClose(Throwable cause) {
      super.onClose(cause);
      AsynchronousSocketChannel channel = server;
      try {
        if (channel != null) {
          channel.close();
        }
      } catch (IOException e) {
        // Both ends are gone.
      }
    }

    private void toServer(AsynchronousSocketChannel channel, ByteBuffer bytes) {
      if (bytes.hasRemaining()) {
        channel.write(bytes, this, then(written -> toServer(channel, bytes)));
      } else {
        fillInterested();
      }
    }

    private void toClient(AsynchronousSocketChannel channel) {
      channel.read(
          outward.clear(),
          this,
          then(
              count -> {
                if (count < 0) {
                  close();
                } else {
                  getEndPoint()
                      .write(
                          Callback.from(() -> toClient(channel), failure -> close()),
                          outward.flip());
                }
              }));
    }

    private <T> CompletionHandler<T, Pipe> then(Consumer<T> next) {
      return new CompletionHandler<>() {
        @Override
        public void completed(T result, Pipe pipe) {
          next.accept(result);
        }

        @Override
        public void failed(Throwable failure, Pipe pipe) {
          pipe.close();
        }
      };
    }
  }
}
