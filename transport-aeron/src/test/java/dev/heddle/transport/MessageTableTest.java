package dev.heddle.transport;

import static dev.heddle.transport.SimulatedLink.frameOf;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.internal.SipHash;
import dev.heddle.transport.VocabularyTest.Sample;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tries every message of the schema under every key but the right one. The schema is the table: the
 * hundreds of a message's id say who may send it, so a new message is tried without more ado.
 */
class MessageTableTest {
  private static final SenderId MASTER = Samples.master(1);

  private final SimulatedLink link = new SimulatedLink();
  private final List<Integer> heard = new ArrayList<>();
  private final Set<Integer> accepted = new HashSet<>(Set.of(1, 2));
  private int signing = 1;

  static List<Named<VocabularyTest.Type>> types() throws Exception {
    return VocabularyTest.types();
  }

  private static byte[] keyOf(SenderId sender, int keyId) {
    return (keyId + " of " + sender).getBytes(UTF_8);
  }

  @ParameterizedTest
  @MethodSource("types")
  void aMessageIsHeardOnlyOnceAndOnlyUnderItsSendersPresentKey(VocabularyTest.Type type) {
    SenderId sender = type.id() < 300 ? Samples.NODE : MASTER;
    boolean upward = type.id() / 100 % 2 == 1;
    open(sender);
    signing = 2;
    link.run(3000);
    accepted.remove(1);
    link.sender.send(Samples.from(sender, 0, 1));
    link.atHub.peers.get(sender).send(Samples.to(sender, 0, 1));
    link.tick(1);
    Frame frame = frameOf((upward ? link.up : link.down).get(0));
    byte[] message = new Sample(type, 1, 0).bytes;
    frame.payloadLength(Integer.BYTES + message.length);
    frame.buffer.putInt(frame.payloadOffset(), message.length, LITTLE_ENDIAN);
    frame.buffer.putBytes(frame.payloadOffset() + Integer.BYTES, message);
    Consumer<Frame> receiver =
        upward ? each -> link.hub.receive(link.session, each) : link.sender::receive;
    heard.clear();

    receiver.accept(frame);
    receiver.accept(signed(frame, 2, new byte[0]));
    receiver.accept(signed(frame, 2, "a guess".getBytes(UTF_8)));
    receiver.accept(signed(frame, 2, keyOf(Samples.master(2), 2)));
    receiver.accept(signed(frame, 2, keyOf(sender.equals(MASTER) ? Samples.NODE : MASTER, 2)));
    receiver.accept(signed(frame, 1, keyOf(sender, 1)));
    receiver.accept(signed(frame, 3, keyOf(sender, 3)));
    assertThat(heard).as("unsigned, keyless, wrong, others', retired and unknown").isEmpty();

    receiver.accept(signed(frame, 2, keyOf(sender, 2)));
    receiver.accept(frame);
    assertThat(heard).containsExactly(type.id());
  }

  @Test
  void aLinkLosesNothingAsItsKeyRolls() {
    open(Samples.NODE);
    heard.clear();
    for (int i = 0; i < 20; i++) {
      signing = 1 + i / 3;
      accepted.add(signing);
      link.sendUp(i, 10);
      link.sendDown(i, 10);
      link.run(10);
    }
    link.run(100);

    assertThat(heard).hasSize(40);
    assertThat(link.peer().keyId()).isEqualTo(7);
    assertThat(link.atHub.incarnations).hasValue(1);
    assertThat(link.senderSpace.rejections.count(Rejection.BAD_SIGNATURE)).isZero();
  }

  private Frame signed(Frame frame, int keyId, byte[] key) {
    frame.buffer.putInt(64, keyId, LITTLE_ENDIAN);
    return frame.sign(SipHash.of(key));
  }

  private void open(SenderId sender) {
    link.atHub =
        new Recorder() {
          @Override
          public void onMessage(Peer peer, Message message) {
            heard.add(message.templateId());
          }
        };
    link.atSender =
        new Recorder() {
          @Override
          public void onMessage(Message message) {
            heard.add(message.templateId());
          }
        };
    KeyResolver keys =
        new KeyResolver() {
          @Override
          public byte[] keyOf(SenderId id, int keyId) {
            return MessageTableTest.keyOf(id, keyId);
          }

          @Override
          public boolean accepts(int keyId) {
            return accepted.contains(keyId);
          }
        };
    link.hub = new HubProtocol(link.hubSpace, keys, 0);
    link.sender = link.newSender(new SenderKey(sender, () -> signing, id -> keyOf(sender, id)));
    link.sender.send(Samples.from(sender, 0, 1));
    link.run(100);
  }
}
