package dev.heddle.transport;

import static dev.heddle.transport.Samples.numbersBelow;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two nodes and two masters on one session, whose wire can be busy. */
class SessionTest {
  private static final List<SenderId> IDS =
      List.of(SenderId.node("a", 1), SenderId.node("b", 1), Samples.master(1), Samples.master(2));

  private final Workspace space = new Workspace();
  private final HubProtocol hub = new HubProtocol(space, Samples.KEYS, 0);
  private final Recorder atHub = new Recorder();
  private final List<SenderProtocol> senders = new ArrayList<>();
  private final List<Recorder> heard = new ArrayList<>();
  private final Session session = new Session("a test", space, this::offer);
  private final Batch up = new Batch(hub.readerOf(session));
  private final Random random = new Random(1);
  private double busy;
  private int room = Integer.MAX_VALUE;

  @BeforeEach
  void open() {
    hub.tick(0, atHub);
    for (SenderId id : IDS) {
      SenderProtocol sender = new SenderProtocol(space, Samples.keyOf(id), "the hub", 0);
      sender.route(senders.size());
      senders.add(sender);
      heard.add(new Recorder());
      sender.tick(0, heard.get(heard.size() - 1));
      sender.send(Samples.from(id, 0, 10));
    }
    settle();
  }

  @Test
  void anUnhurriedMessageWaitsForTheSessionsTurnOrForAnUrgentOneBehindIt() {
    for (int i = 0; i < IDS.size(); i++) {
      send(i, 0, 10, false);
    }
    session.flush();
    assertThat(counts()).containsExactly(0, 0, 0, 0);

    send(2, 1, 10, true);
    session.flush();
    assertThat(counts()).containsExactly(0, 0, 2, 0);

    send(0, 1, 10, true);
    session.flush();
    assertThat(counts()).containsExactly(2, 1, 2, 0);
    assertThat(session.isHolding()).isTrue();

    session.release();
    session.flush();
    assertThat(counts()).containsExactly(2, 1, 2, 1);
    assertThat(session.isHolding()).isFalse();
  }

  @Test
  void noFrameOvertakesAnotherOfItsPeerHoweverBusyTheWire() {
    busy = 0.5;
    int[] sent = new int[IDS.size()];
    for (int step = 0; step < 20_000; step++) {
      int peer = random.nextInt(sent.length);
      int size = random.nextInt(random.nextInt(50) == 0 ? 20_000 : 300);
      sent[peer] += send(peer, sent[peer], size, random.nextInt(4) == 0) ? 1 : 0;
      if (random.nextInt(10) == 0) {
        session.release();
      }
      if (random.nextBoolean()) {
        exchange();
      }
    }
    busy = 0;
    settle();

    for (int peer = 0; peer < sent.length; peer++) {
      assertThat(heard.get(peer).fromHub()).isEqualTo(numbersBelow(sent[peer]));
    }
    assertThat(space.rejections.count(Rejection.REPLAYED)).isZero();
  }

  @Test
  void nodesThatKeepASlowWireFullDoNotStarveAGrant() {
    send(2, 0, 10, true);
    for (int step = 0; step < 10; step++) {
      send(0, step, 20_000, true);
      send(1, step, 20_000, true);
      room = 1;
      exchange();
    }
    assertThat(heard.get(2).fromHub()).containsExactly(0);
    assertThat(heard.get(0).fromHub()).isNotEmpty();
  }

  private boolean send(int index, int number, int size, boolean urgent) {
    Peer peer = atHub.peers.get(IDS.get(index));
    var message = Samples.to(IDS.get(index), number, size);
    return urgent ? peer.send(message) : peer.sendUnhurried(message);
  }

  private List<Integer> counts() {
    return heard.stream().map(recorder -> recorder.fromHub().size()).toList();
  }

  private void settle() {
    for (int i = 0; i < 20; i++) {
      session.release();
      exchange();
    }
  }

  private void exchange() {
    session.flush();
    senders.forEach(sender -> sender.flush(up));
    up.transmit();
    space.throwDeferred();
  }

  private boolean offer(Frame frames, int length) {
    return random.nextDouble() >= busy
        && room-- > 0
        && Batch.unpack(frames, length, frame -> senders.get((int) frame.route()).receive(frame));
  }
}
