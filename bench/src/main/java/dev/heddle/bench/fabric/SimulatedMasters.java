package dev.heddle.bench.fabric;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.Message;
import dev.heddle.transport.Outbox;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.AllocateEncoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainersHeldEncoder;
import dev.heddle.transport.wire.FinishMasterEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.MasterRegisteredDecoder;
import dev.heddle.transport.wire.RefusedDecoder;
import dev.heddle.transport.wire.RegisterMasterEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Asks for containers by the clock, as ApplicationMasters would, and checks what comes back. */
final class SimulatedMasters {
  private static final int SLICE = 16;
  private static final int MOST_OPEN_ASKS = 1 << 20;
  private static final long HEARTBEAT_NANOS = 1_000_000_000;

  /** One token in so many is verified as it comes. The ResourceManager does all in a rebuild. */
  private static final int TOKEN_SAMPLE = 1024;

  private static final byte[] ANYWHERE = {'*'};

  final Ticker asks = new Ticker();

  private final Stage stage;
  private final Fleet fleet;
  private final Tally tally;
  private final List<Master> masters = new ArrayList<>();
  private final Ticker beats = new Ticker();

  // By request id, which counts the asks of all masters.
  private final long[] askedNanos = new long[MOST_OPEN_ASKS];
  private final int[] ungranted = new int[MOST_OPEN_ASKS];

  private final byte[] host = new byte[16];
  private final AllocateEncoder allocate = new AllocateEncoder();
  private final GrantedDecoder granted = new GrantedDecoder();
  private final CompletedDecoder completed = new CompletedDecoder();
  private final AllocateAnswerDecoder answer = new AllocateAnswerDecoder();

  private Containers.Index holdings;
  private long nextRequest;
  private int nextBeat;
  private boolean patient;
  private long mostOwed;

  SimulatedMasters(Stage stage) {
    this.stage = stage;
    fleet = stage.fleet;
    tally = stage.tally;
    holdings = stage.containers.byMaster(fleet.masters());
  }

  void join(List<AttemptId> attempts) {
    stage.learn(attempts);
    attempts.forEach(attempt -> masters.add(new Master(masters.size(), attempt)));
    masters.forEach(Master::register);
    beats.setRate(4.0 * masters.size(), stage.nowNanos);
  }

  /** How many have had an answer to a call, which follows all that they said to register. */
  int inTouch() {
    return count(master -> master.answered && !master.awaitsReset);
  }

  int finished() {
    return count(master -> master.finished);
  }

  /**
   * @param rate containers a second
   * @param patient whether asks are left out while the ResourceManager is behind
   */
  void setRate(double rate, boolean patient) {
    this.patient = patient;
    mostOwed = Math.max(4L * fleet.ask(), (long) rate / 10);
    asks.setRate(rate / fleet.ask(), stage.nowNanos);
  }

  void expectRestart() {
    masters.forEach(master -> master.awaitsReset = true);
    holdings = stage.containers.byMaster(fleet.masters());
  }

  void leave() {
    masters.forEach(Master::finish);
  }

  int work() {
    long now = stage.nowNanos;
    int done = 0;
    while (patient && tally.owed() > mostOwed && asks.isDue(now)) {
      asks.take();
    }
    for (; done < SLICE && asks.isDue(now) && ask(); done++) {
      askedNanos[place(nextRequest)] = asks.take();
      ungranted[place(nextRequest++)] = fleet.ask();
      tally.asked += fleet.ask();
    }
    for (int i = 0; i < SLICE && beats.isDue(now); i++, done++) {
      beats.take();
      Master master = masters.get(nextBeat);
      nextBeat = (nextBeat + 1) % masters.size();
      if (now - master.calledNanos >= HEARTBEAT_NANOS) {
        master.call(false);
      }
    }
    return done;
  }

  private boolean ask() {
    Stage.check(ungranted[place(nextRequest)] == 0, "a million asks are waiting; lower the rate");
    return masters.get((int) (nextRequest % masters.size())).call(true);
  }

  private int count(Predicate<Master> condition) {
    return (int) masters.stream().filter(condition).count();
  }

  private static int place(long request) {
    return (int) request & (MOST_OPEN_ASKS - 1);
  }

  private final class Master implements LinkListener {
    private final int index;
    private final AttemptId attempt;
    private final Outbox link;

    long calledNanos;
    boolean answered;
    boolean awaitsReset;
    boolean finished;
    private boolean registered;
    private int responseId;
    private long lastEvent;
    private long lastContainer;

    Master(int index, AttemptId attempt) {
      this.index = index;
      this.attempt = attempt;
      int keyId = stage.keys.signingId();
      SenderId id = SenderId.master(stage.clusterTimestamp, stage.applications[index], 1);
      byte[] key = stage.keys.attemptCredential(keyId, attempt).linkKey();
      link = stage.crowd.joinSession(index % fleet.sessions(), new SenderKey(id, keyId, key), this);
    }

    void register() {
      link.send(
          new RegisterMasterEncoder().wrap(stage.buffer, 0).rpcPort(-1).host("").trackingUrl(""));
    }

    void finish() {
      registered = false;
      FinishMasterEncoder message = new FinishMasterEncoder().wrap(stage.buffer, 0);
      link.send(message.finalStatus(MasterOutcome.SUCCEEDED).diagnostics("").trackingUrl(""));
    }

    /** False if the link is full, or the master is not registered. */
    boolean call(boolean asking) {
      allocate.wrap(stage.buffer, 0).responseId(responseId).lastEventSeen(lastEvent).progress(0.5f);
      var requests = allocate.requestsCount(asking ? 1 : 0);
      if (asking) {
        requests.next().priority(1).requestId(nextRequest).containers(fleet.ask());
        requests.relaxLocality(Flag.YES).gang(Flag.NO);
        requests.resourcesCount(2).next().amount(Fleet.CONTAINER_MB).next().amount(1);
        requests.putLocation(ANYWHERE, 0, 1).putLabel(ANYWHERE, 0, 0);
      }
      allocate.releasesCount(0);
      allocate.blacklistAdditionsCount(0);
      allocate.blacklistRemovalsCount(0);
      allocate.resizesCount(0);
      if (!registered || !link.send(allocate)) {
        return false;
      }
      responseId = (responseId + 1) & Integer.MAX_VALUE;
      calledNanos = stage.nowNanos;
      return true;
    }

    @Override
    public void onMessage(Message message) {
      switch (message.templateId()) {
        case GrantedDecoder.TEMPLATE_ID -> onGranted(message.decode(granted));
        case CompletedDecoder.TEMPLATE_ID -> onCompleted(message.decode(completed));
        case AllocateAnswerDecoder.TEMPLATE_ID -> onAnswer(message.decode(answer));
        case MasterRegisteredDecoder.TEMPLATE_ID -> onRegistered();
        case MasterFinishedDecoder.TEMPLATE_ID -> finished = true;
        case RefusedDecoder.TEMPLATE_ID ->
            throw fault("is refused: " + message.decode(new RefusedDecoder()).reason());
        default -> throw fault("has an unexpected message, of type " + message.templateId());
      }
    }

    @Override
    public void onReset() {
      if (finished) {
        return;
      }
      if (!awaitsReset) {
        throw fault("is forgotten: the ResourceManager has restarted, or has dropped it");
      }
      registered = false;
      awaitsReset = false;
      answered = false;
      responseId = 0;
      lastEvent = 0;
      register();
    }

    private void onRegistered() {
      if (holdings.size(index) > 0) {
        ContainersHeldEncoder message = new ContainersHeldEncoder().wrap(stage.buffer, 0);
        var held = message.containersCount(holdings.size(index));
        holdings.forEach(
            index,
            (place, id) -> {
              stage.write(place, id, held.next().containerId());
              held.httpPort(Fleet.PORT).host(Fleet.host(Containers.node(place)));
            });
        link.send(message);
      }
      registered = true;
      call(false);
    }

    private void onGranted(GrantedDecoder grant) {
      Stage.check(grant.eventNumber() == ++lastEvent, "an event was lost or repeated");
      long id = Stage.idOf(grant.containerId());
      Stage.check(id > lastContainer, "a container's id was used twice");
      lastContainer = id;
      int ask = place(grant.requestId());
      Stage.check(--ungranted[ask] >= 0, "an ask was granted more than it was for");
      tally.grantNanos.recordValue(System.nanoTime() - askedNanos[ask]);

      grant.resources().forEach(amount -> {});
      int node = Fleet.nodeOf(host, grant.getHost(host, 0, host.length));
      Stage.check(
          node >= 0 && node < fleet.nodes() && grant.httpPort() == Fleet.PORT,
          "a container was granted on a real node; use a ResourceManager that has none");
      Stage.check(++stage.load[node] <= fleet.slots(), "a node was granted more than it has");
      grant.skipRack();
      Stage.check(grant.tokenLength() <= Containers.MAX_TOKEN_BYTES, "the user's name is too long");

      long place = stage.containers.grant(node, index, id, stage.nowNanos);
      byte[] tokens = stage.containers.tokens;
      int offset = Containers.tokenOffset(place);
      tokens[offset - 1] = (byte) grant.getToken(tokens, offset, Containers.MAX_TOKEN_BYTES);
      tally.grantedOnRelayed += fleet.isRelayed(node) ? 1 : 0;
      if (tally.granted++ % TOKEN_SAMPLE == 0) {
        ContainerToken token = ContainerToken.verify(stage.containers.token(place), stage.keys);
        Stage.check(
            token.containerId().id() == id
                && token.containerId().attemptId().equals(attempt)
                && token.nodeId().host().equals(Fleet.host(node)),
            "a token is for another container");
      }
    }

    private void onCompleted(CompletedDecoder end) {
      Stage.check(end.eventNumber() == ++lastEvent, "an event was lost or repeated");
      if (end.exitStatus() != 0 && registered) {
        throw fault("has lost a container: " + end.diagnostics());
      }
      ContainerIdDecoder id = end.containerId();
      tally.completed++;
      tally.finishedLessCompleted -= Tally.fingerprint(id.application(), Stage.idOf(id));
    }

    private void onAnswer(AllocateAnswerDecoder message) {
      if (message.command() != MasterCommand.NONE) {
        throw fault("is told to " + message.command());
      }
      answered = true;
    }

    private IllegalStateException fault(String what) {
      return new IllegalStateException(attempt + " " + what);
    }
  }
}
