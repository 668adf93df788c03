package dev.heddle.transport.store;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.heddle.transport.TransportException;
import io.aeron.exceptions.RegistrationException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.channels.Selector;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The store's thread: loads the folder, runs Aeron on it, and starts again after what heals. */
final class Member implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Member.class);
  private static final long REMINDER_NANOS = SECONDS.toNanos(10);
  private static final long RECHECK_NANOS = SECONDS.toNanos(30);
  private static final long HOUSEKEEPING_NANOS = SECONDS.toNanos(1);

  /** Work passes between several agents, so one empty cycle does not prove rest. */
  private static final int EMPTY_CYCLES_BEFORE_REST = 3;

  private final StoreOptions options;
  private final Announcer announcer;
  private final StoreFolder folder;
  private final Selector selector;
  private final @Nullable Fellowship fellowship;
  private volatile boolean woken;
  private volatile boolean stopping;
  private final AtomicBoolean standingDown = new AtomicBoolean();
  private long logEnd;
  private long remindNanos = System.nanoTime();

  Member(StoreOptions options, Announcer announcer) throws IOException {
    this.options = options;
    this.announcer = announcer;
    folder = StoreFolder.lock(options);
    Selector opened = null;
    try {
      refuseEarly();
      opened = Selector.open();
      selector = opened;
      fellowship = options.isAlone() ? null : new Fellowship(options, folder, selector, this::wake);
    } catch (IOException | RuntimeException e) {
      CloseHelper.quietCloseAll(opened, folder);
      throw e;
    }
  }

  /** Returns when stopped, and throws if the store cannot go on. */
  void run() throws IOException {
    boolean damaged = false;
    long recheckNanos = 0;
    while (!stopping) {
      try {
        if (!folder.hasRoom()) {
          standBy(false, folder.describeFullDisk() + "; standing by until it has more");
        } else if (fellowship != null && (damaged || folder.isNew())) {
          // With no leader to mend it, the folder is tried again, in case the fault has passed.
          damaged &= !join(fellowship, damaged) && System.nanoTime() - recheckNanos < 0;
        } else {
          serve();
        }
      } catch (Damage e) {
        if (fellowship == null) {
          throw folder.refusal(e);
        }
        LOG.error("The state folder {} is corrupt: {}", options.folder, e.getMessage());
        damaged = true;
        recheckNanos = System.nanoTime() + RECHECK_NANOS;
      } catch (IOException | InternalError e) {
        // A full disk shows as an InternalError when a mapped page is touched.
        if (folder.hasRoom()) {
          throw e;
        }
      }
    }
  }

  void standDown() {
    standingDown.set(true);
    wake();
  }

  void stop() {
    stopping = true;
    wake();
  }

  @Override
  public void close() {
    CloseHelper.quietCloseAll(fellowship, selector, folder);
  }

  private void refuseEarly() throws IOException {
    if (!folder.hasRoom()) {
      throw new StoreException(folder.describeFullDisk() + "; make room, or name another folder");
    }
    try {
      if (!folder.isNew()) {
        folder.checkFormat();
      }
    } catch (Damage e) {
      if (options.isAlone()) {
        throw folder.refusal(e);
      }
    }
  }

  /**
   * One step towards having data. A cluster is new only if every member says so: two that lost
   * their disks must not outvote the third.
   */
  private boolean join(Fellowship others, boolean damaged) throws IOException {
    if (!damaged && others.peers.areAllBlank()) {
      folder.create();
      return true;
    }
    if (others.restore()) {
      return true;
    }
    standBy(
        !damaged,
        "Waiting for the other members to elect a leader and send a copy of the state"
            + (damaged ? "" : ", or for both to start as new")
            + "; all need the same cluster secret");
    return false;
  }

  private void standBy(boolean blank, String why) throws IOException {
    long now = System.nanoTime();
    if (fellowship != null) {
      if (folder.hasRoom()) {
        options.refreshKeys();
      }
      fellowship.work(new Peers.Status(blank, false, Peers.NO_TERM, 0), false, now);
    }
    if (now - remindNanos >= 0) {
      remindNanos = now + REMINDER_NANOS;
      LOG.atLevel(blank ? Level.INFO : Level.ERROR).log(why);
    }
    rest(50);
  }

  private void serve() throws IOException {
    if (folder.isNew()) {
      folder.create();
    }
    folder.checkFormat();
    byte[] key = folder.dataKey();
    Contents contents = Snapshot.read(folder.data.resolve(StoreFolder.SNAPSHOT), key);
    logEnd = LogFiles.repair(folder.data, contents.position);
    BooleanSupplier lease = fellowship == null ? () -> true : fellowship.peers::hasLease;
    Replica replica =
        new Replica(contents, key, values -> new LeaderTerm(values, this::wake, lease));
    boolean stranded;
    try (CommitMark mark = new CommitMark(folder.data);
        Compactor compactor = new Compactor(options, folder.data, key, replica);
        Engine engine = startEngine(replica)) {
      try {
        stranded = new Shift(engine, replica, compactor, mark, key).run();
      } finally {
        replica.close();
        announcer.following(Peers.NOBODY);
      }
    }
    if (stranded && fellowship != null && !fellowship.catchUp(logEnd)) {
      standBy(false, "This member is too far behind the others, and has yet to get a copy");
    }
  }

  private Engine startEngine(Replica replica) throws IOException {
    try {
      return new Engine(options, folder.data, replica, selector);
    } catch (TransportException e) {
      throw new StoreException(String.valueOf(e.getMessage()), e);
    } catch (Exception e) {
      throw rejected(e);
    }
  }

  /** Blames the folder, unless the cause lies with the machine. */
  private StoreException rejected(Throwable cause) throws IOException {
    if (!folder.hasRoom()) {
      throw new IOException(cause);
    }
    LOG.debug("Aeron cannot recover", cause);
    String why = cause.toString().replaceAll("\\s+", " ");
    for (Throwable each = cause; each != null; each = each.getCause()) {
      if ((each instanceof IOException && !(each instanceof EOFException))
          || each instanceof io.aeron.exceptions.TimeoutException
          || each instanceof RegistrationException) {
        return new StoreException("cannot run Aeron on " + options.folder + ": " + why, cause);
      }
    }
    return new Damage("Aeron cannot read it (" + why + ")");
  }

  private void wake() {
    if (!woken) {
      woken = true;
      selector.wakeup();
    }
  }

  private void rest(long millis) throws IOException {
    if (!woken) {
      selector.select(key -> {}, millis);
    }
    woken = false;
  }

  /** One run of Aeron. */
  private final class Shift {
    private final Engine engine;
    private final Replica replica;
    private final Compactor compactor;
    private final CommitMark mark;
    private final byte[] dataKey;
    private boolean blank = folder.hasNoLog();
    private boolean everSettled;
    private long housekeepingNanos = System.nanoTime();
    private long housekeepingPosition;

    Shift(Engine engine, Replica replica, Compactor compactor, CommitMark mark, byte[] dataKey)
        throws IOException {
      this.engine = engine;
      this.replica = replica;
      this.compactor = compactor;
      this.mark = mark;
      this.dataKey = dataKey;
    }

    /** True if it ended because this member needs a copy. */
    boolean run() throws IOException {
      if (fellowship != null) {
        fellowship.noteProgress(System.nanoTime());
      }
      int emptyCycles = 0;
      while (!stopping) {
        int work = engine.work() + replica.work();
        long now = System.nanoTime();
        long position = replica.contents.position;
        logEnd = Math.max(logEnd, position);
        mark.advance(position);
        if (!isHealthy()
            || !keepHouse(now)
            || (standingDown.getAndSet(false) && replica.isElected())) {
          return false;
        }
        compactor.work(now);
        boolean settled = replica.termId() != Peers.NO_TERM;
        if (fellowship != null) {
          blank &= !settled;
          fellowship.work(
              new Peers.Status(blank, replica.isElected(), replica.termId(), compactor.logStart()),
              true,
              now);
          if (settled) {
            fellowship.noteProgress(now);
          } else if (fellowship.isStranded(position, logEnd, now)) {
            return true;
          }
        }
        announce();
        emptyCycles = work > 0 ? 0 : emptyCycles + 1;
        if (emptyCycles >= EMPTY_CYCLES_BEFORE_REST) {
          emptyCycles = EMPTY_CYCLES_BEFORE_REST - 1;
          rest(restMillis(settled));
        }
      }
      return false;
    }

    private long restMillis(boolean settled) {
      if (fellowship == null) {
        return replica.establishedTerm() == null ? 1 : 100;
      }
      return settled ? 25 : 5;
    }

    private boolean isHealthy() throws IOException {
      Throwable error = engine.takeError();
      if (!everSettled && (!engine.isRunning() || (error != null && fellowship == null))) {
        throw rejected(error == null ? new IllegalStateException("it stopped") : error);
      }
      if (error != null) {
        housekeepingNanos = System.nanoTime();
        if (System.nanoTime() - remindNanos >= 0) {
          remindNanos = System.nanoTime() + REMINDER_NANOS;
          LOG.warn("Aeron Cluster: {}", error.toString());
        }
      }
      if (!engine.isRunning()) {
        LOG.warn("Aeron Cluster has stopped; starting it again");
      }
      return engine.isRunning();
    }

    /** False if the disk is nearly full. */
    private boolean keepHouse(long now) throws IOException {
      long segment = LogFiles.segmentStart(logEnd);
      boolean firstSettled = !everSettled && replica.termId() != Peers.NO_TERM;
      everSettled |= firstSettled;
      if (firstSettled || segment != housekeepingPosition) {
        StoreFiles.restrict(folder.data);
      } else if (now - housekeepingNanos < 0) {
        return true;
      }
      housekeepingNanos = now + HOUSEKEEPING_NANOS;
      housekeepingPosition = segment;
      if (options.refreshKeys()) {
        folder.reseal(dataKey);
      }
      return !folder.isNearlyFull();
    }

    private void announce() {
      LeaderTerm term = replica.establishedTerm();
      if (term == null) {
        announcer.following(fellowship == null ? Peers.NOBODY : fellowship.peers.leader());
      } else if (term.isLeading()) {
        announcer.leading(term);
      }
    }
  }
}
