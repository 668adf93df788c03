package dev.heddle.shuffle.serve;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Serves the map outputs of the applications that it is told of, to whoever has their secret. */
public final class ShuffleServer implements AutoCloseable {
  final Layout layout;
  final OutputCache cache;
  final Admission admission;

  private final Map<String, Job> jobs = new ConcurrentHashMap<>();
  private final ServerSettings settings;
  private final EventLoopGroup loops;

  public ShuffleServer(Layout layout, ServerSettings settings) {
    this.layout = layout;
    this.settings = settings;
    cache = new OutputCache(settings.cachedFiles(), settings.cachedIndexBytes());
    admission = new Admission(settings.maxConnections());
    loops = new NioEventLoopGroup(settings.threads(), new DefaultThreadFactory("shuffle", true));
  }

  /**
   * Starts to listen, and returns the port.
   *
   * @param stateFolder where to remember a freely chosen port, if anywhere
   */
  public int listen(InetAddress address, @Nullable Path stateFolder) throws IOException {
    int port =
        settings.port() == 0 && stateFolder != null
            ? KeptPort.bind(stateFolder, free -> bind(address, free))
            : bind(address, settings.port());
    Session.LOG.info("The shuffle listens on {}:{}", address.getHostAddress(), port);
    return port;
  }

  /** Starts to serve an application, or replaces its secret and folders. */
  public synchronized void add(String application, byte[] secret, List<UserFolder> folders) {
    if (secret.length == 0) {
      throw new IllegalArgumentException("the shuffle's service data must hold the job's secret");
    }
    jobs.computeIfAbsent(application, id -> new Job(layout, secret, folders))
        .update(secret, folders);
  }

  public synchronized void remove(String application) {
    Job job = jobs.remove(application);
    if (job != null) {
      job.end();
      cache.forget(job);
    }
  }

  @Override
  public void close() {
    loops.shutdownGracefully(0, 5, TimeUnit.SECONDS).awaitUninterruptibly(10, TimeUnit.SECONDS);
    List.copyOf(jobs.keySet()).forEach(this::remove);
  }

  @Nullable Job find(String application) {
    return jobs.get(application);
  }

  private int bind(InetAddress address, int port) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    if (settings.tls() != null) {
                      settings.tls().addTo(channel);
                    }
                    channel.pipeline().addLast(new Session(ShuffleServer.this, channel));
                  }
                })
            .bind(address, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new BindException(
          "cannot listen on %s:%d: %s"
              .formatted(address.getHostAddress(), port, bound.cause().getMessage()));
    }
    return ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }
}
