package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.FileRegion;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection. It answers one request at a time, as fast as the consumer reads. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes the channel.
final class Session extends SimpleChannelInboundHandler<ByteBuf> {
  /** Netty's facade finds the logging of whichever NodeManager this runs in. */
  static final InternalLogger LOG = InternalLoggerFactory.getInstance(ShuffleServer.class);

  private static final int PROOF_SECONDS = 10;
  private static final int STALL_SECONDS = 300;
  private static final int MAX_INBOX_BYTES = 2 * Wire.MAX_REQUEST_BYTES;

  private final ShuffleServer server;
  private final Channel channel;
  private final ByteBuf inbox = Unpooled.buffer(256, MAX_INBOX_BYTES);
  private @Nullable Dialect dialect;
  private @Nullable Future<?> watch;
  private @Nullable FileRegion sending;
  private boolean answering;
  private boolean closing;
  private long steps;

  Session(ShuffleServer server, Channel channel) {
    this.server = server;
    this.channel = channel;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    watch = channel.eventLoop().schedule(this::close, PROOF_SECONDS, TimeUnit.SECONDS);
    server.admission.arrived(channel);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    closing = true;
    stopWatching();
    server.admission.left(channel);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    // TLS wraps its own.
    if (!(cause instanceof IOException || cause.getCause() instanceof IOException)) {
      LOG.warn("Closing the shuffle connection from {}", channel.remoteAddress(), cause);
    }
    close();
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
    if (closing) {
      return;
    }
    if (bytes.readableBytes() > inbox.discardReadBytes().maxWritableBytes()) {
      close();
      return;
    }
    inbox.writeBytes(bytes);
    readRequest();
  }

  @Nullable Job find(String application) {
    return server.find(application);
  }

  int port() {
    return ((InetSocketAddress) channel.localAddress()).getPort();
  }

  boolean admit(Job job) {
    if (!server.admission.admit(channel, job)) {
      return false;
    }
    stopWatching();
    closeIfStalled(-1);
    return true;
  }

  void send(ByteBuf bytes) {
    channel.writeAndFlush(bytes);
  }

  void refuse(ByteBuf lastWords) {
    closing = true;
    channel.writeAndFlush(lastWords).addListener(ChannelFutureListener.CLOSE);
  }

  void close() {
    closing = true;
    channel.close();
  }

  private void readRequest() {
    if (answering || closing || !inbox.isReadable()) {
      return;
    }
    if (dialect == null) {
      boolean http = server.layout == Layout.HADOOP && inbox.getByte(0) == 'G';
      dialect = http ? new HadoopDialect(this) : new HeddleDialect(this);
    }
    Dialect.Request request = dialect.read(inbox);
    if (request != null) {
      answering = true;
      nextChunk(new Answer(request, dialect, server.cache));
    }
  }

  private void nextChunk(Answer answer) {
    if (closing || answer.job.hasEnded()) {
      close();
      return;
    }
    ByteBuf chunk = channel.alloc().directBuffer(Answer.CHUNK_BYTES, Answer.CHUNK_BYTES);
    try {
      if (answer.fill(chunk, false)) {
        write(answer, chunk);
      } else {
        answer.job.opener.execute(() -> openAndFill(answer, chunk));
      }
    } catch (RejectedExecutionException jobEnded) {
      chunk.release();
      close();
    }
  }

  /** Runs on one of the job's own threads. */
  private void openAndFill(Answer answer, ByteBuf chunk) {
    boolean handedBack = false;
    try {
      answer.fill(chunk, true);
      channel.eventLoop().execute(() -> write(answer, chunk));
      handedBack = true;
    } catch (RejectedExecutionException serverStopped) {
      // Its channels are closed.
    } finally {
      if (!handedBack) {
        chunk.release();
        FileRegion region = answer.takeRegion();
        if (region != null) {
          region.release();
        }
        channel.close();
      }
    }
  }

  private void write(Answer answer, ByteBuf chunk) {
    steps++;
    sending = answer.takeRegion();
    ChannelFuture written = channel.write(chunk);
    if (sending != null) {
      written = channel.write(sending);
    }
    written.addListener(
        result -> {
          if (result.isSuccess()) {
            // As a task of its own, so that other connections get their turn.
            channel.eventLoop().execute(() -> carryOn(answer));
          } else {
            close();
          }
        });
    channel.flush();
  }

  private void carryOn(Answer answer) {
    try {
      if (!answer.isComplete()) {
        nextChunk(answer);
      } else if (Objects.requireNonNull(dialect).keepsAlive()) {
        answering = false;
        readRequest();
      } else {
        close();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      channel.pipeline().fireExceptionCaught(e);
    }
  }

  private void closeIfStalled(long before) {
    long now = (steps << 40) + (sending == null ? 0 : sending.transferred());
    if (now == before) {
      close();
    } else {
      watch =
          channel.eventLoop().schedule(() -> closeIfStalled(now), STALL_SECONDS, TimeUnit.SECONDS);
    }
  }

  private void stopWatching() {
    if (watch != null) {
      watch.cancel(false);
    }
  }
}
