package dev.heddle.transport.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.heddle.transport.InvokedDriver;
import io.aeron.Aeron;
import io.aeron.RethrowingErrorHandler;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.checksum.Checksums;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ConsensusModule;
import io.aeron.driver.MediaDriver;
import io.aeron.exceptions.AeronEvent;
import io.aeron.security.AuthorisationService;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.AgentTerminationException;
import org.agrona.concurrent.IdleStrategy;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aeron's driver, archive and consensus module, all run by the caller's thread. So between two
 * calls the files are as a crash would leave them, and can be copied.
 */
final class Engine implements AutoCloseable {
  // These two are part of the stored format.
  static final int TERM_BYTES = 256 << 10;
  static final int MTU = 1408;

  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);
  private static final String SMALL = "term-length=64k";
  private static final String LOCAL = "aeron:ipc?" + SMALL;
  private static final String REMOTE = "aeron:udp?" + SMALL;
  private static final int ARCHIVE_STREAM = 10;

  /** Of 200 microseconds each. Counting them, rather than the time, forgives a pause. */
  private static final int MAX_WAITS = 100_000;

  private final StoreOptions options;
  private final ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();
  private final List<AgentInvoker> beneath = new ArrayList<>();
  private final IdleStrategy waiting = new Waiting();
  private final InvokedDriver driver;
  private final AgentInvoker consensus;
  private @Nullable Throwable error;
  private int waits;

  Engine(StoreOptions options, Path data, Replica replica, Selector selector) {
    this.options = options;
    driver = own(new InvokedDriver(context -> configure(context, selector)));
    beneath.add(driver.invoker());
    try {
      beneath.add(own(Archive.launch(archive(data))).invoker());
      consensus = own(ConsensusModule.launch(consensus(data, replica))).conductorAgentInvoker();
    } catch (RuntimeException | InternalError e) {
      close();
      throw e;
    }
  }

  /** The latest error since the last call, but for the events of an ordinary election. */
  @Nullable Throwable takeError() {
    Throwable latest = error;
    error = null;
    return latest;
  }

  boolean isRunning() {
    return consensus.isRunning();
  }

  int work() {
    waits = 0;
    return runBeneath() + consensus.invoke();
  }

  @Override
  public void close() {
    waits = 0;
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception | InternalError e) {
        LOG.debug("A part of Aeron did not close cleanly", e);
      }
    }
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  private int runBeneath() {
    int work = 0;
    for (int i = 0; i < beneath.size(); i++) {
      work += beneath.get(i).invoke();
    }
    return work;
  }

  private void onError(Throwable cause) {
    if (!(cause instanceof AeronEvent) && !(cause instanceof AgentTerminationException)) {
      error = cause;
    }
    LOG.debug("Aeron reported {}", cause.toString(), cause instanceof AeronEvent ? null : cause);
  }

  private void configure(MediaDriver.Context context, Selector selector) {
    context
        .mtuLength(MTU)
        .ipcMtuLength(MTU)
        .publicationTermBufferLength(TERM_BYTES)
        .ipcTermBufferLength(TERM_BYTES)
        .timerIntervalNs(MILLISECONDS.toNanos(100))
        .imageLivenessTimeoutNs(Math.max(3 * options.timeoutNanos, SECONDS.toNanos(1)))
        .publicationLingerTimeoutNs(SECONDS.toNanos(1))
        .errorHandler(this::onError);
    if (!options.isAlone()) {
      new SignedChannels(options, selector).install(context);
    }
  }

  private Aeron newClient() {
    return own(
        Aeron.connect(
            driver
                .clientContext()
                .driverAgentInvoker(driver.invoker())
                .errorHandler(this::onError)
                .subscriberErrorHandler(RethrowingErrorHandler.INSTANCE)));
  }

  /** Mark files go with the driver's, so one that a killed process left is never met again. */
  private Archive.Context archive(Path data) {
    Aeron aeron = newClient();
    AeronArchive.Context client = new AeronArchive.Context().controlTermBufferLength(64 << 10);
    Archive.Context context =
        new Archive.Context()
            .aeron(aeron)
            .errorCounter(aeron.addCounter(0, "archive errors"))
            .errorHandler(this::onError)
            .threadingMode(ArchiveThreadingMode.INVOKER)
            .archiveDir(data.resolve(StoreFolder.LOG).toFile())
            .markFileDir(driver.directory().resolve("archive").toFile())
            .segmentFileLength(LogFiles.SEGMENT_BYTES)
            .catalogCapacity(4096)
            .fileSyncLevel(1)
            .catalogFileSyncLevel(1)
            .lowStorageSpaceThreshold(0)
            .recordChecksum(Checksums.crc32c())
            .replayChecksum(Checksums.crc32c())
            .recordingEventsEnabled(false)
            .localControlChannel(LOCAL)
            .localControlStreamId(ARCHIVE_STREAM)
            .controlStreamId(ARCHIVE_STREAM)
            .replicationChannel(ephemeral())
            .archiveClientContext(client.controlResponseChannel(ephemeral()));
    return options.isAlone()
        ? context.controlChannelEnabled(false)
        : context.controlChannel(REMOTE + "|endpoint=" + endpoint(options.self, 1));
  }

  private ConsensusModule.Context consensus(Path data, Replica replica) {
    Aeron aeron = newClient();
    long timeout = options.timeoutNanos;
    long origin = System.currentTimeMillis() - NANOSECONDS.toMillis(System.nanoTime());
    return new ConsensusModule.Context()
        .aeron(aeron)
        .errorCounter(aeron.addCounter(0, "consensus errors"))
        .errorHandler(this::onError)
        .useAgentInvoker(true)
        .idleStrategySupplier(() -> waiting)
        .clusterClock(() -> origin + NANOSECONDS.toMillis(System.nanoTime()))
        .shutdownSignalBarrier(Signals.BARRIER)
        .terminationHook(() -> {})
        .clusterDir(data.resolve(StoreFolder.TERMS).toFile())
        .markFileDir(driver.directory().resolve("cluster").toFile())
        .fileSyncLevel(1)
        .serviceCount(0)
        .consensusModuleExtension(replica)
        .authorisationServiceSupplier(() -> AuthorisationService.DENY_ALL)
        .clusterMemberId(options.self)
        .clusterMembers(members())
        .ingressChannel(options.isAlone() ? LOCAL : REMOTE)
        .controlChannel(LOCAL)
        .consensusChannel(options.isAlone() ? LOCAL : REMOTE)
        .logChannel(options.isAlone() ? "aeron:ipc" : "aeron:udp?term-length=" + TERM_BYTES)
        .leaderArchiveControlChannel(REMOTE)
        .replicationChannel(ephemeral())
        .leaderHeartbeatIntervalNs(options.heartbeatNanos())
        .leaderHeartbeatTimeoutNs(timeout)
        .electionTimeoutNs(timeout * 3 / 10)
        .electionStatusIntervalNs(timeout / 50)
        .startupCanvassTimeoutNs(2 * timeout)
        .archiveContext(
            new AeronArchive.Context()
                .controlRequestChannel(LOCAL)
                .controlRequestStreamId(ARCHIVE_STREAM)
                .controlResponseChannel(LOCAL)
                .messageTimeoutNs(SECONDS.toNanos(60))
                .idleStrategy(waiting));
  }

  /** Each member's id and endpoints: ingress (unused), consensus, log, catch-up and archive. */
  private String members() {
    List<String> members = new ArrayList<>();
    for (int i = 0; i < options.memberCount(); i++) {
      String any = endpoint(i, -1);
      String control = endpoint(i, 1);
      members.add(String.join(",", "" + i, any, control, endpoint(i, 2), any, control));
    }
    return String.join("|", members);
  }

  private String ephemeral() {
    return "aeron:udp?endpoint=" + endpoint(options.self, -1);
  }

  /**
   * @param offset from the member's own port; negative for any port
   */
  private String endpoint(int member, int offset) {
    if (options.isAlone()) {
      return "127.0.0.1:0";
    }
    InetSocketAddress address = options.members.get(member);
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host)
        + ":"
        + (offset < 0 ? 0 : address.getPort() + offset);
  }

  /** The consensus module blocks in places, for agents that have no other thread to run them. */
  private final class Waiting implements IdleStrategy {
    @Override
    public void idle(int work) {
      if (work == 0) {
        idle();
      }
    }

    @Override
    public void idle() {
      if (runBeneath() == 0) {
        if (++waits > MAX_WAITS) {
          throw new AgentTerminationException("the archive does not answer");
        }
        LockSupport.parkNanos(200_000);
      }
    }

    @Override
    public void reset() {}
  }
}
