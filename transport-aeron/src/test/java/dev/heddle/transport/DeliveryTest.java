package dev.heddle.transport;

import static dev.heddle.transport.Samples.NODE;
import static dev.heddle.transport.Samples.numbersBelow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.heddle.transport.LinkStatus.State;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.junit.jupiter.api.Test;

class DeliveryTest {
  private final SimulatedLink link = new SimulatedLink();

  @Test
  void deliversOnceAndInOrderUnderLossDoublingReorderingAndDamage() {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      double faultRate = random.nextDouble() * 0.3;
      SimulatedLink faulty = new SimulatedLink();
      List<byte[]> lateUp = new ArrayList<>();
      List<byte[]> lateDown = new ArrayList<>();
      int sentUp = 0;
      int sentDown = 0;
      for (int step = 0; step < 300; step++) {
        int size = random.nextInt(random.nextInt(30) == 0 ? 100_000 : 300);
        if (random.nextBoolean()) {
          sentUp += faulty.sendUp(sentUp, size) ? 1 : 0;
        } else if (faulty.peer() != null) {
          sentDown += faulty.sendDown(sentDown, size) ? 1 : 0;
        }
        if (random.nextInt(50) == 0) {
          faulty.session.close();
          faulty.session = faulty.newSession(faulty.down);
        }
        faulty.tick(random.nextInt(100));
        tamper(faulty.up, lateUp, random, faultRate);
        tamper(faulty.down, lateDown, random, faultRate);
        faulty.deliver();
      }
      faulty.run(6000);
      assertThat(faulty.atHub.from(NODE)).as("seed %d", seed).isEqualTo(numbersBelow(sentUp));
      assertThat(faulty.atSender.fromHub()).as("seed %d", seed).isEqualTo(numbersBelow(sentDown));
      assertThat(faulty.atHub.incarnations).as("seed %d", seed).hasValue(1);
      assertThat(faulty.atSender.resets).as("seed %d", seed).hasValue(0);
      assertThat(faulty.sender.isAcknowledged()).as("seed %d", seed).isTrue();
    }
  }

  private static void tamper(List<byte[]> frames, List<byte[]> late, Random random, double rate) {
    List<byte[]> passed = new ArrayList<>();
    for (byte[] frame : frames) {
      switch (random.nextDouble() < rate ? random.nextInt(4) : -1) {
        case 0 -> {} // Lost.
        case 1 -> late.add(frame);
        case 2 -> {
          late.add(frame);
          passed.add(frame);
        }
        case 3 -> {
          frame[12 + random.nextInt(frame.length - 12)] ^= (byte) (1 << random.nextInt(8));
          passed.add(frame);
        }
        default -> passed.add(frame);
      }
    }
    if (!late.isEmpty() && random.nextBoolean()) {
      passed.add(late.remove(random.nextInt(late.size())));
    }
    if (random.nextDouble() < rate) {
      Collections.shuffle(passed, random);
    }
    frames.clear();
    frames.addAll(passed);
  }

  @Test
  void aLostLastFrameIsRecoveredWhileTheOtherEndKeepsTalking() {
    link.open().sendUp(1, 10);
    link.tick(1);
    link.up.clear();
    for (int i = 0; i < 20; i++) {
      link.sendDown(i, 10);
      link.run(100);
    }
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1);
  }

  @Test
  void backPressureTakesNothingAndEndsWithOneCallback() {
    link.open();
    int taken = 0;
    while (link.sendDown(taken, 1000)) {
      taken++;
    }
    assertThat(taken).isBetween(240, 262);
    assertThat(link.peer().isWritable()).isFalse();
    link.run(1000);
    assertThat(link.atHub.writables).hasValue(1);
    assertThat(link.atSender.fromHub()).isEqualTo(numbersBelow(taken));
  }

  @Test
  void aRestartedHubTellsTheSenderWhichStartsAfresh() {
    link.open();
    link.hub = new HubProtocol(link.hubSpace, Samples.KEYS, 0);
    link.atHub = new Recorder();
    while (link.sendUp(1, 1000)) {}
    link.run(100);
    assertThat(link.atSender.resets).hasValue(1);
    assertThat(link.atSender.writables).hasValue(1);
    assertThat(link.sender.lossyResets()).isEqualTo(1);
    link.sendUp(2, 10);
    link.run(100);
    assertThat(link.atHub.from(NODE)).containsExactly(2);
  }

  @Test
  void aRestartedSenderReplacesItsEarlierIncarnation() {
    Peer first = link.open().peer();
    link.sender = link.newSender(Samples.keyOf(NODE));
    link.open();
    assertThat(link.atHub.replaced).containsExactly(first);
    assertThat(first.isOpen()).isFalse();
    assertThat(first.send(Samples.to(NODE, 0, 0))).isFalse();
    assertThat(link.atHub.from(NODE)).containsExactly(0, 0);
  }

  @Test
  void aDroppedPeerGetsItsLastMessagesThenAResetAndDoesNotReappearUnasked() {
    link.open().sendDown(0, 200_000);
    link.peer().drop();
    link.tick(1);
    link.down.clear();
    link.run(60_000);
    assertThat(link.atSender.fromHub()).containsExactly(0);
    assertThat(link.atSender.resets).hasValue(1);
    assertThat(link.atHub.incarnations).hasValue(1);
  }

  @Test
  void aDroppedPeerThatStaysAwayIsForgotten() {
    link.open().sendDown(0, 10);
    link.peer().drop();
    link.tick(31_000);
    link.down.clear();
    link.run(2000);
    assertThat(link.atSender.fromHub()).isEmpty();
    assertThat(link.atSender.resets).hasValue(1);
  }

  @Test
  void aSilentPeerIsSentNothingMoreAndASilentHubIsReported() {
    link.open().sendDown(0, 10);
    for (int i = 0; i < 100; i++) {
      link.tick(100);
    }
    assertThat(link.down).hasSize(1);
    assertThat(link.sender.status())
        .isEqualTo(new LinkStatus(State.UNREACHABLE, "the hub does not answer; is it running?"));
    link.run(100);
    assertThat(link.sender.status().isConnected()).isTrue();
  }

  @Test
  void aCallbackThatThrowsLosesNoOtherMessage() {
    link.atHub =
        new Recorder() {
          @Override
          public void onMessage(Peer peer, Message message) {
            super.onMessage(peer, message);
            throw new IllegalStateException("bug " + Samples.numberOf(message));
          }
        };
    link.sendUp(0, 10);
    link.sendUp(1, 10);
    assertThatThrownBy(() -> link.run(100)).hasMessage("bug 0");
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1);
  }

  @Test
  void aMistakenSendFailsAtTheSender() {
    var unfinished = new ContainerFinishedEncoder().wrap(new ExpandableArrayBuffer(), 0);
    assertThatThrownBy(() -> link.sender.send(unfinished))
        .hasMessage(
            "cannot send ContainerFinished: message type 103 is malformed: it is cut short");
    assertThatThrownBy(() -> link.sender.send(Samples.to(NODE, 0, 0)))
        .hasMessageContaining("does not belong");
    assertThat(link.open().atHub.from(NODE)).containsExactly(0);
  }

  @Test
  void theSteadyStateAllocatesNothing() {
    int[] heard = new int[1];
    MessageEncoderFlyweight request = Samples.from(NODE, 0, 700);
    MessageEncoderFlyweight answer = Samples.to(NODE, 0, 700);
    Recorder listener =
        new Recorder() {
          @Override
          public void onMessage(Peer peer, Message message) {
            peer.send(answer);
          }

          @Override
          public void onMessage(Message message) {
            heard[0]++;
          }
        };
    Consumer<Frame> toSender = link.sender::receive;
    Session session =
        new Session(
            "a test", link.hubSpace, (frames, length) -> Batch.unpack(frames, length, toSender));
    Consumer<Frame> toHub = frame -> link.hub.receive(session, frame);
    Batch batch = new Batch((frames, length) -> Batch.unpack(frames, length, toHub));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated = 0;
    for (int round = 0; round < 2; round++) {
      heard[0] = 0;
      long before = threads.getCurrentThreadAllocatedBytes();
      for (long now = 0; heard[0] < 50_000; now += 1000) {
        link.hub.tick(now, listener);
        link.sender.tick(now, listener);
        for (int i = 0; i < 15; i++) {
          link.sender.send(request);
        }
        link.sender.flush(batch);
        batch.transmit();
        session.release();
        session.flush();
      }
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).as("bytes for 50,000 round trips").isLessThan(5000);
  }
}
