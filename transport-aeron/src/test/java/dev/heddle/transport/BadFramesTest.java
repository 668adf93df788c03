package dev.heddle.transport;

import static dev.heddle.transport.Samples.NODE;
import static dev.heddle.transport.SimulatedLink.bytesOf;
import static dev.heddle.transport.SimulatedLink.frameOf;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.heddle.protocol.internal.SipHash;
import dev.heddle.transport.LinkStatus.State;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class BadFramesTest {
  private final SimulatedLink link = new SimulatedLink();
  private final List<byte[]> strangerHeard = new ArrayList<>();
  private final Session stranger = link.newSession(strangerHeard);

  @Test
  void aReplayedConversationHasNoEffectWhileItsSenderLivesOrAfter() {
    List<byte[]> tape = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      link.sendUp(i, 10);
      link.tick(1);
      tape.addAll(link.up);
      link.deliver();
    }
    tape.forEach(frame -> link.hub.receive(stranger, frameOf(frame)));
    assertThat(rejected(Rejection.REPLAYED)).isEqualTo(tape.size());
    link.sendDown(0, 10);
    stranger.flush();
    link.run(100);
    assertThat(strangerHeard).isEmpty();
    assertThat(link.atSender.fromHub()).containsExactly(0);

    link.peer().drop();
    link.run(100);
    tape.forEach(frame -> link.hub.receive(stranger, frameOf(frame)));
    assertThat(rejected(Rejection.STALE_EPOCH)).isEqualTo(tape.size() - 1);
    assertThat(link.atHub.incarnations).hasValue(1);
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1, 2, 3, 4);
  }

  @Test
  void everyByteButTheRouteIsSigned() {
    link.open().sendUp(1, 10);
    link.tick(1);
    byte[] genuine = link.up.get(0);
    for (int i = 12; i < genuine.length; i++) {
      byte[] altered = genuine.clone();
      altered[i] ^= 1;
      link.hub.receive(stranger, frameOf(altered));
    }
    assertThat(Arrays.stream(Rejection.values()).mapToLong(this::rejected).sum())
        .isEqualTo(genuine.length - 12);
    assertThat(link.atHub.from(NODE)).containsExactly(0);
    link.deliver();
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1);
  }

  @Test
  void aFrameReflectedToItsAuthorIsIgnored() {
    link.open().sendUp(1, 10);
    link.tick(1);
    link.sender.receive(frameOf(link.up.get(0)));
    assertThat(link.senderSpace.rejections.count(Rejection.MALFORMED_FRAME)).isEqualTo(1);
    assertThat(link.atSender.fromHub()).isEmpty();
  }

  @Test
  void aWrongKeyIsCountedEachTimeButLoggedOnce() {
    Logger logger = (Logger) LoggerFactory.getLogger(Rejections.class);
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    logger.addAppender(log);
    link.sender = link.newSender(new SenderKey(NODE, 1, new byte[32]));
    link.run(10_000);
    logger.detachAppender(log);
    assertThat(link.sender.status())
        .isEqualTo(
            new LinkStatus(
                State.KEY_REFUSED,
                "the hub refused the key of this node; give both the same cluster secret"));
    assertThat(rejected(Rejection.BAD_SIGNATURE)).isGreaterThan(5);
    assertThat(log.list).singleElement().asString().contains("signed with a wrong key");
  }

  @Test
  void eachEndRefusesAnotherVersionByName() {
    link.tick(1);
    link.up.get(0)[12] = 2;
    link.deliver();
    assertThat(rejected(Rejection.WRONG_VERSION)).isEqualTo(1);
    link.tick(1);
    assertThat(frameOf(link.down.get(0)).type()).isEqualTo(Frame.REFUSED);
    link.down.get(0)[12] = 2;
    link.deliver();
    assertThat(link.sender.status())
        .isEqualTo(
            new LinkStatus(
                State.VERSION_MISMATCH,
                "the hub speaks wire version 2 and this process 1; upgrade this process"));
  }

  @Test
  void signedNonsenseIsSkippedAndTheNextMessageArrives() {
    link.open().sendUp(1, 10);
    link.tick(1);
    Frame genuine = frameOf(link.up.remove(0));
    int oversized = Outbox.MAX_MESSAGE_BYTES + 1;
    ByteBuffer stream = ByteBuffer.allocate(oversized + 100_000).order(LITTLE_ENDIAN);
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      byte[] nonsense = new byte[i];
      random.nextBytes(nonsense);
      stream.putInt(i).put(nonsense);
    }
    stream.putInt(oversized).position(stream.position() + oversized);
    stream.put(genuine.bytes, genuine.payloadOffset(), genuine.payloadLength()).flip();

    Frame frame = frameOf(bytesOf(genuine));
    while (stream.hasRemaining()) {
      int length =
          Math.min(
              stream.remaining(),
              1 + random.nextInt(stream.position() < 25_000 ? 9 : Frame.MAX_PAYLOAD));
      frame
          .payloadLength(length)
          .serial(frame.serial() + 1)
          .sequence(genuine.sequence() + stream.position());
      stream.get(frame.bytes, frame.payloadOffset(), length);
      link.hub.receive(link.session, frame.sign(SipHash.of(Samples.secretOf(NODE))));
    }
    assertThat(link.atHub.malformed)
        .hasSize(201)
        .endsWith("a message of 16777217 bytes is over the limit of 16 MiB");
    assertThat(rejected(Rejection.MALFORMED_MESSAGE)).isEqualTo(201);
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1);
  }

  @Test
  void impossiblePositionsAreRejected() {
    link.open().sendUp(1, 10);
    link.tick(1);
    byte[] genuine = link.up.get(0);
    for (Frame frame :
        List.of(frameOf(genuine).ack(1), frameOf(genuine).sequence(Long.MIN_VALUE))) {
      link.hub.receive(stranger, frame.sign(SipHash.of(Samples.secretOf(NODE))));
    }
    link.deliver();
    assertThat(rejected(Rejection.MALFORMED_FRAME)).isEqualTo(2);
    assertThat(link.atHub.from(NODE)).containsExactly(0, 1);
  }

  private long rejected(Rejection cause) {
    return link.hubSpace.rejections.count(cause);
  }
}
