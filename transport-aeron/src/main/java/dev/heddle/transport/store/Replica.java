package dev.heddle.transport.store;

import static java.util.Objects.requireNonNull;

import io.aeron.Aeron;
import io.aeron.Counter;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ConsensusControlState;
import io.aeron.cluster.ConsensusModuleControl;
import io.aeron.cluster.ConsensusModuleExtension;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.aeron.logbuffer.Header;
import java.io.IOException;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The store inside Aeron's consensus module. The callbacks only take notes: Aeron would swallow
 * what they throw, so {@link #work} throws it.
 */
final class Replica implements ConsensusModuleExtension {
  final Contents contents;

  private final Seal seal;
  private final Function<SortedMap<String, byte[]>, LeaderTerm> terms;
  private @Nullable ConsensusModuleControl control;
  private @Nullable Appender appender;
  private @Nullable RuntimeException failure;
  private long termId = Peers.NO_TERM;
  private long recordingId = Aeron.NULL_VALUE;
  private boolean established;

  /**
   * @param terms makes a term with the given contents
   */
  Replica(Contents contents, byte[] key, Function<SortedMap<String, byte[]>, LeaderTerm> terms) {
    this.contents = contents;
    this.terms = terms;
    seal = new Seal(key, "log");
  }

  /** The term that this member leads or follows; none during an election. */
  long termId() {
    return termId;
  }

  boolean isElected() {
    return appender != null;
  }

  /** The term that this member leads, once it has committed an entry. */
  @Nullable LeaderTerm establishedTerm() {
    return appender != null && established ? appender.term : null;
  }

  int work() throws IOException {
    if (failure != null) {
      throw failure;
    }
    if (appender == null) {
      return 0;
    }
    int work = appender.commit(commitPosition().get()) + appender.append();
    if (!established) {
      appender.term.poll();
    }
    return work;
  }

  /** Deletes the segments before a position. Fails while another member is reading them. */
  void purge(long position) {
    requireNonNull(control).archive().purgeSegments(recordingId, position);
  }

  /**
   * Snapshots are the store's own, since Aeron's stop the leader's heartbeats while they are
   * written, and would take in entries that are not yet committed. Aeron replays from its commit
   * position, which it reads just after this call.
   */
  @Override
  public void onStart(ConsensusModuleControl control, @Nullable Image snapshot) {
    this.control = control;
    commitPosition().set(contents.position);
  }

  @Override
  public void onElectionComplete(ConsensusControlState state) {
    termId = state.leadershipTermId();
    recordingId = state.logRecordingId();
    if (state.isLeader()) {
      LeaderTerm term = terms.apply(new TreeMap<>(contents.values));
      appender = new Appender(state.logPublication(), contents, seal, term);
      // Until an entry of this term commits, those before it could still be overruled.
      term.write(Map.of(), () -> established = true);
    }
  }

  @Override
  public void onPrepareForNewLeadership() {
    // Aeron replays what lies beyond the commit position, if the next leader keeps it.
    if (appender != null) {
      appender.commit(commitPosition().get());
    }
    close();
  }

  @Override
  public ControlledFragmentHandler.Action onLogExtensionMessage(
      int blockLength,
      int templateId,
      int schemaId,
      int version,
      DirectBuffer buffer,
      int offset,
      int length,
      Header header) {
    if (failure == null && header.position() > contents.position) {
      try {
        byte[] sealed = new byte[length];
        buffer.getBytes(offset, sealed);
        contents.apply(seal, version, sealed, header.position());
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    return ControlledFragmentHandler.Action.CONTINUE;
  }

  @Override
  public int slowTickWork(long nowNanos) {
    // The archive drops a client that leaves its pings unread.
    AeronArchive archive = control == null ? null : control.archive();
    return archive == null ? 0 : archive.controlResponsePoller().poll();
  }

  @Override
  public void close() {
    if (appender != null) {
      appender.term.end();
    }
    appender = null;
    established = false;
    termId = Peers.NO_TERM;
  }

  @Override
  public int supportedSchemaId() {
    return Contents.SCHEMA;
  }

  @Override
  public int doWork(long nowNanos) {
    return 0;
  }

  @Override
  public int consensusWork(long nowNanos) {
    return 0;
  }

  @Override
  public ControlledFragmentHandler.Action onIngressExtensionMessage(
      int blockLength,
      int templateId,
      int schemaId,
      int version,
      DirectBuffer buffer,
      int offset,
      int length,
      Header header) {
    return ControlledFragmentHandler.Action.CONTINUE;
  }

  @Override
  public void onNewLeadershipTerm(ConsensusControlState state) {}

  @Override
  public void onSessionOpened(long session) {}

  @Override
  public void onSessionClosed(long session, CloseReason reason) {}

  @Override
  public void onTakeSnapshot(ExclusivePublication snapshot) {}

  private Counter commitPosition() {
    return requireNonNull(control).context().commitPositionCounter();
  }
}
