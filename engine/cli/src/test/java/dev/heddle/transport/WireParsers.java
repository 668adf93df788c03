package dev.heddle.transport;

import dev.heddle.protocol.internal.SipHash;
import dev.heddle.transport.wire.MessageHeaderDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageDecoderFlyweight;

/** Opens the hub's frames, and the messages of every direction, to the fuzzer. */
public final class WireParsers {
  private static final byte[] KEY = new byte[32];
  private static final SenderId NODE = SenderId.node("n", 1);
  private static final Workspace WORKSPACE = new Workspace();
  private static final Map<Integer, MessageDecoderFlyweight> DECODERS = decoders();

  private WireParsers() {}

  /** Each frame is given as it is, and then rightly signed, as by a sender that has the key. */
  public static void frames(byte[] bytes) {
    HubProtocol hub = new HubProtocol(WORKSPACE, (sender, keyId) -> KEY, 0);
    hub.tick(0, new Reader());
    Session session = new Session("the fuzzer", WORKSPACE, (frames, length) -> true);
    Frame frames = new Frame(Frame.MAX_BYTES);
    int length = Math.min(bytes.length, Frame.MAX_BYTES);
    frames.buffer.putBytes(0, bytes, 0, length);
    Batch.unpack(
        frames,
        length,
        frame -> {
          hub.receive(session, frame);
          hub.receive(session, frame.sign(SipHash.of(KEY)));
        });
    session.release();
    session.flush();
    WORKSPACE.throwDeferred();
  }

  /** Whatever passes the check of its shape is read to its end. */
  public static void messages(byte[] bytes) {
    for (SenderId.Kind kind : SenderId.Kind.values()) {
      for (Vocabulary vocabulary : List.of(Vocabulary.from(kind), Vocabulary.to(kind))) {
        MessageSplitter splitter = new MessageSplitter(WORKSPACE, vocabulary);
        splitter.split(new UnsafeBuffer(bytes), 0, bytes.length / 2, new Reader());
        splitter.split(new UnsafeBuffer(bytes), bytes.length / 2, bytes.length, new Reader());
        splitter.release();
        WORKSPACE.throwDeferred();
      }
    }
  }

  public static List<byte[]> seeds(boolean frames) {
    List<byte[]> seeds = new ArrayList<>();
    if (frames) {
      Frame hello = new Frame(Frame.MIN_BYTES).begin(Frame.HELLO, NODE, 1, 0);
      return List.of(hello.sign(SipHash.of(KEY)).bytes);
    }
    // A message of zeros is well formed at one length: that of its empty groups and texts.
    DECODERS.forEach(
        (id, decoder) -> {
          for (int tail = 0; tail <= 64; tail += 2) {
            int length = MessageHeaderDecoder.ENCODED_LENGTH + decoder.sbeBlockLength() + tail;
            ByteBuffer bytes =
                ByteBuffer.allocate(Integer.BYTES + length).order(ByteOrder.LITTLE_ENDIAN);
            bytes
                .putInt(length)
                .putShort((short) decoder.sbeBlockLength())
                .putShort(id.shortValue());
            bytes.putShort((short) MessageHeaderDecoder.SCHEMA_ID);
            if (tail % 4 == 0 || tail % 6 == 0 || tail == 10 || tail == 14) {
              seeds.add(bytes.array());
            }
          }
        });
    return seeds;
  }

  private static Map<Integer, MessageDecoderFlyweight> decoders() {
    Map<Integer, MessageDecoderFlyweight> decoders = new TreeMap<>();
    try {
      Path schema =
          Path.of(System.getProperty("heddle.root"), "transport-aeron/src/main/sbe/heddle.xml");
      Matcher name =
          Pattern.compile("<sbe:message name=\"(\\w+)\"").matcher(Files.readString(schema));
      while (name.find()) {
        Class<?> type = Class.forName("dev.heddle.transport.wire." + name.group(1) + "Decoder");
        MessageDecoderFlyweight decoder =
            (MessageDecoderFlyweight) type.getConstructor().newInstance();
        decoders.put(decoder.sbeTemplateId(), decoder);
      }
    } catch (IOException | ReflectiveOperationException e) {
      throw new LinkageError("cannot list the messages", e);
    }
    return decoders;
  }

  private static final class Reader implements HubListener, MessageSplitter.Sink {
    @Override
    public SenderId id() {
      return NODE;
    }

    @Override
    public void onMessage(Message message) {
      // A decoder's text has every field.
      if (message.decode(DECODERS.get(message.templateId())).toString().isEmpty()) {
        throw new AssertionError("a message has no text");
      }
    }

    @Override
    public void onMessage(Peer peer, Message message) {
      onMessage(message);
    }

    @Override
    public void onPeer(Peer peer, Peer replaced) {}

    @Override
    public void onWritable(Peer peer) {}

    @Override
    public void onMalformed(Peer peer, String cause) {}

    @Override
    public void onMalformed(String cause) {}
  }
}
