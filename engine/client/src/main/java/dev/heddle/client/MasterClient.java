package dev.heddle.client;

import dev.heddle.client.internal.MasterEnvironment;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.JsonObject;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An ApplicationMaster's link to the ResourceManager: {@link #register}, {@link #request}, take
 * what comes with the blocking {@link #allocate} or the callbacks of {@link #listen}, and {@link
 * #finish}. It is thread-safe, and sends heartbeats by itself.
 *
 * <p>The client keeps the table of requests and lowers it as it hands containers over. It hands
 * over exactly what was asked for: a grant that crosses with a cancellation is released, and one
 * that dies on the way is asked for again.
 *
 * <p>The JVM needs {@code --add-opens=java.base/jdk.internal.misc=ALL-UNNAMED}, which {@link
 * #javaLauncher} includes.
 */
public final class MasterClient implements AutoCloseable {
  private final AttemptId attempt;
  private final MasterSession session;
  private final NodeClient nodes;
  private final AtomicBoolean listening = new AtomicBoolean();

  private MasterClient(String relays, Credential credential) {
    AttemptId owner = credential.attempt();
    if (owner == null) {
      throw new HeddleException(HeddleException.Kind.INVALID, "the credential is not an attempt's");
    }
    List<InetSocketAddress> addresses =
        Arrays.stream(relays.split(","))
            .map(NodeId::parse)
            .map(relay -> new InetSocketAddress(relay.host(), relay.port()))
            .toList();
    attempt = owner;
    session = new MasterSession(owner, credential);
    nodes = new NodeClient(Credential.following(session::credential));
    session.connect(addresses);
  }

  /** Connects the master of the container that this process runs in. */
  public static MasterClient fromEnvironment() {
    return new MasterClient(MasterEnvironment.relay(), MasterEnvironment.credential());
  }

  /** Connects the master of an application that was submitted as unmanaged. */
  public static MasterClient unmanaged(ClusterClient cluster, ApplicationId id) {
    JsonObject access = cluster.unmanagedAccess(id);
    return new MasterClient(
        access.string("relayAddresses", access.string("relayAddress")),
        Credential.parse(access.string("credential")));
  }

  /**
   * A launch context's {@code launcher} that starts the node's own Java with Heddle's classes. The
   * command that follows it is any JVM options, the main class and its arguments.
   *
   * @param jars the application's, as paths in the container's working folder
   */
  public static List<String> javaLauncher(String... jars) {
    StringBuilder classPath = new StringBuilder("{{HEDDLE_CLASSPATH}}");
    for (String jar : jars) {
      classPath.append(':').append(jar);
    }
    return List.of(
        "{{HEDDLE_JAVA}}",
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
        "-cp",
        classPath.toString());
  }

  public AttemptId attempt() {
    return attempt;
  }

  /** The client that starts this attempt's containers. */
  public NodeClient nodes() {
    return nodes;
  }

  /** Registers a master that serves nothing itself. */
  public Registration register() throws InterruptedException {
    return register("", -1, "");
  }

  /** Registers. The three values only show in the application's report. */
  public Registration register(String host, int rpcPort, String trackingUrl)
      throws InterruptedException {
    return session.register(host, rpcPort, trackingUrl);
  }

  /**
   * Says how many containers are wanted beyond those already handed over. Each request replaces the
   * row with its priority, request id and name; 0 cancels. Give the host, rack and {@code *} rows
   * of one ask in one call, so that they take effect together.
   */
  public void request(ResourceRequest... requests) {
    session.request(List.of(requests), false);
  }

  /** Like {@link #request}, but adds each count to its row's, as when a task is tried again. */
  public void requestMore(ResourceRequest... requests) {
    session.request(List.of(requests), true);
  }

  /** Gives a container back, and stops it if it runs. Its completion follows. */
  public void release(ContainerId id) {
    session.change(holdings -> holdings.release(id));
  }

  /**
   * Asks for a running container to have another size, which {@link Allocation#resized} confirms.
   * Growth waits for room on the container's node; asking for the present size cancels it. One
   * change cannot both raise and lower, and must be confirmed before the next.
   */
  public void resize(ContainerId id, Resource size) {
    session.resize(id, size);
  }

  /** Keeps new containers off a host or a rack. */
  public void blacklist(String hostOrRack) {
    MasterCodec.checkName("the host or rack", hostOrRack);
    session.change(holdings -> holdings.blacklist(hostOrRack, true));
  }

  public void unblacklist(String hostOrRack) {
    MasterCodec.checkName("the host or rack", hostOrRack);
    session.change(holdings -> holdings.blacklist(hostOrRack, false));
  }

  /** Sets the progress, from 0 to 1, that the next heartbeat reports. */
  public void progress(float fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      throw new IllegalArgumentException("progress must be from 0 to 1, not " + fraction);
    }
    session.progress(fraction);
  }

  /**
   * Returns as soon as there is news, or with none when the time is up.
   *
   * @throws HeddleException of kind {@code INVALID} if the ResourceManager refused a request, after
   *     which the client still works; of any other kind if the attempt is over, and the master
   *     should exit
   */
  public Allocation allocate(Duration timeout) throws InterruptedException {
    if (listening.get()) {
      throw new IllegalStateException("the news goes to the listener");
    }
    Allocation allocation = session.allocate(timeout);
    if (allocation == null) {
      throw new HeddleException(HeddleException.Kind.CONFLICT, attempt + " has ended");
    }
    return allocation;
  }

  /**
   * Has a daemon thread pass all news to the listener, in place of {@link #allocate}.
   *
   * @return completes after {@link #finish} or {@link #close}; or exceptionally, ending the
   *     callbacks, with what {@code allocate} would have thrown or a callback did throw
   */
  public CompletableFuture<Void> listen(MasterListener listener) {
    if (listening.getAndSet(true)) {
      throw new IllegalStateException("there is a listener already");
    }
    CompletableFuture<Void> ended = new CompletableFuture<>();
    Thread callbacks =
        new Thread(
            () -> {
              try {
                callBack(listener);
                ended.complete(null);
              } catch (Throwable e) {
                ended.completeExceptionally(e);
              }
            },
            "heddle-master-callbacks");
    callbacks.setDaemon(true);
    callbacks.start();
    return ended;
  }

  /** Ends the application, and returns once its outcome is recorded. */
  public void finish(FinalStatus status, String diagnostics) throws InterruptedException {
    finish(status, diagnostics, "");
  }

  /** Like {@link #finish(FinalStatus, String)}, with a URL for the application's history. */
  public void finish(FinalStatus status, String diagnostics, String trackingUrl)
      throws InterruptedException {
    session.finish(status, diagnostics, trackingUrl);
  }

  /** Drops the link. Without a {@link #finish} first, the attempt will count as failed. */
  @Override
  public void close() {
    session.close();
  }

  private void callBack(MasterListener listener) throws InterruptedException {
    Allocation news;
    while ((news = session.allocate(Duration.ofHours(1))) != null) {
      // Grants go first: a count set in another callback must not overlook grants of this batch.
      if (!news.granted().isEmpty()) {
        listener.onGranted(news.granted());
      }
      if (!news.resized().isEmpty()) {
        listener.onResized(news.resized());
      }
      if (!news.preemptionWarnings().isEmpty()) {
        listener.onPreemptionWarnings(news.preemptionWarnings());
      }
      if (!news.reprieves().isEmpty()) {
        listener.onReprieves(news.reprieves());
      }
      if (!news.completed().isEmpty()) {
        listener.onCompleted(news.completed());
      }
      if (!news.updatedNodes().isEmpty()) {
        listener.onNodesUpdated(news.updatedNodes());
      }
    }
  }
}
