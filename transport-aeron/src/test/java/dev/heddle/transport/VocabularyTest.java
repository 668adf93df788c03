package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.transport.SenderId.Kind;
import dev.heddle.transport.wire.HeartbeatDecoder;
import dev.heddle.transport.wire.MessageHeaderDecoder;
import dev.heddle.transport.wire.ResyncDecoder;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageDecoderFlyweight;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import uk.co.real_logic.sbe.xml.CompositeType;
import uk.co.real_logic.sbe.xml.EncodedDataType;
import uk.co.real_logic.sbe.xml.EnumType;
import uk.co.real_logic.sbe.xml.Field;
import uk.co.real_logic.sbe.xml.ParserOptions;
import uk.co.real_logic.sbe.xml.XmlSchemaParser;

/** Holds the hand-written shapes to the schema, with messages generated from the schema itself. */
class VocabularyTest {
  /** In the order of the schema's hundreds. */
  private static final List<Vocabulary> DIRECTIONS =
      List.of(
          Vocabulary.from(Kind.NODE),
          Vocabulary.to(Kind.NODE),
          Vocabulary.from(Kind.MASTER),
          Vocabulary.to(Kind.MASTER));

  record Type(int id, String name, int blockLength, List<Field> fields) {
    Vocabulary direction() {
      return DIRECTIONS.get(id / 100 - 1);
    }

    String fault(byte[] bytes) {
      return wrap(bytes).fault(direction());
    }

    /** Reads every field with the generated decoder, which throws if it leaves the message. */
    void read(byte[] bytes) throws Exception {
      Class<?> decoder = Class.forName("dev.heddle.transport.wire." + name + "Decoder");
      Object text =
          wrap(bytes).decode((MessageDecoderFlyweight) decoder.getConstructor().newInstance());
      assertThat(text.toString()).startsWith("[" + name + "]").doesNotContain("NULL_VAL");
    }
  }

  /** A random well-formed message, and where its enums and lengths are. */
  static final class Sample {
    record Limit(int offset, int firstIllegal) {}

    final List<Limit> enums = new ArrayList<>();
    final List<Limit> lengths = new ArrayList<>();
    final byte[] bytes;
    private final ByteBuffer out = ByteBuffer.allocate(4096).order(LITTLE_ENDIAN);
    private final Random random;
    private final int extraBlockBytes;

    Sample(Type type, int seed, int extraBlockBytes) {
      random = new Random(seed);
      this.extraBlockBytes = extraBlockBytes;
      out.putShort((short) (type.blockLength() + extraBlockBytes)).putShort((short) type.id());
      out.putShort((short) MessageHeaderDecoder.SCHEMA_ID).putShort((short) 0);
      write(type.blockLength(), type.fields());
      bytes = Arrays.copyOf(out.array(), out.position());
    }

    private void write(int blockLength, List<Field> fields) {
      int block = out.position();
      for (int i = 0; i < blockLength + extraBlockBytes; i++) {
        out.put((byte) random.nextInt());
      }
      for (Field field : fields) {
        if (field.groupFields() != null) {
          int count = random.nextInt(3);
          out.putShort((short) (field.computedBlockLength() + extraBlockBytes));
          lengths.add(new Limit(out.position(), 1_000_001));
          out.putInt(count);
          for (int i = 0; i < count; i++) {
            write(field.computedBlockLength(), field.groupFields());
          }
        } else if (field.isVariableLength()) {
          var length = (EncodedDataType) ((CompositeType) field.type()).getType("length");
          lengths.add(new Limit(out.position(), (int) length.maxValue().longValue() + 1));
          int size = random.nextInt(12);
          out.putInt(size).position(out.position() + size);
        } else if (field.type() instanceof EnumType values) {
          int count = values.validValues().size();
          enums.add(new Limit(block + field.computedOffset(), count));
          out.put(block + field.computedOffset(), (byte) random.nextInt(count));
        }
      }
    }
  }

  static List<Named<Type>> types() throws Exception {
    try (InputStream schema = Files.newInputStream(Path.of("src/main/sbe/heddle.xml"))) {
      return XmlSchemaParser.parse(schema, ParserOptions.builder().suppressOutput(true).build())
          .messages()
          .stream()
          .map(m -> Named.of(m.name(), new Type(m.id(), m.name(), m.blockLength(), m.fields())))
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void aWellFormedMessagePassesInItsOwnDirectionAlone(Type type) throws Exception {
    for (int seed = 0; seed < 50; seed++) {
      byte[] bytes = new Sample(type, seed, 0).bytes;
      type.read(bytes);
      assertThat(DIRECTIONS)
          .filteredOn(direction -> wrap(bytes).fault(direction) == null)
          .containsExactly(type.direction());
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void everyTruncationBadEnumAndOverlongLengthIsCaught(Type type) {
    for (int seed = 0; seed < 20; seed++) {
      Sample sample = new Sample(type, seed, 0);
      for (int length = 0; length < sample.bytes.length; length++) {
        assertThat(type.fault(Arrays.copyOf(sample.bytes, length))).containsPattern("short");
      }
      assertThat(type.fault(Arrays.copyOf(sample.bytes, sample.bytes.length + 1)))
          .contains("bytes follow");
      for (Sample.Limit limit : sample.enums) {
        byte[] bytes = sample.bytes.clone();
        bytes[limit.offset()] = (byte) limit.firstIllegal();
        assertThat(type.fault(bytes)).contains("enum");
      }
      for (Sample.Limit limit : sample.lengths) {
        ByteBuffer bytes = ByteBuffer.wrap(sample.bytes.clone()).order(LITTLE_ENDIAN);
        assertThat(type.fault(bytes.putInt(limit.offset(), limit.firstIllegal()).array()))
            .contains("limit");
        assertThat(type.fault(bytes.putInt(limit.offset(), -1).array())).contains("limit");
      }
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void whateverPassesAfterRandomDamageCanBeRead(Type type) throws Exception {
    Random random = new Random(type.id());
    for (int seed = 0; seed < 500; seed++) {
      byte[] bytes = new Sample(type, seed, 0).bytes;
      for (int hits = 1 + random.nextInt(3); hits > 0; hits--) {
        bytes[random.nextInt(bytes.length)] =
            (byte) (random.nextBoolean() ? random.nextInt() : random.nextInt(4));
      }
      if (type.fault(bytes) == null && wrap(bytes).templateId() == type.id()) {
        type.read(bytes);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("types")
  void aNewerSchemaMayAddFieldsAndData(Type type) throws Exception {
    byte[] known = new Sample(type, 1, 8).bytes;
    byte[] bytes = Arrays.copyOf(known, known.length + 9);
    bytes[MessageHeaderDecoder.versionEncodingOffset()] = MessageHeaderDecoder.SCHEMA_VERSION + 1;
    assertThat(type.fault(bytes)).isNull();
    type.read(bytes);
  }

  @Test
  void anUnknownTypeFromANewerSchemaSaysSo() {
    byte[] bytes = new Sample(new Type(199, "Future", 0, List.of()), 1, 0).bytes;
    bytes[MessageHeaderDecoder.versionEncodingOffset()] = 9;
    assertThat(wrap(bytes).fault(DIRECTIONS.get(0)))
        .isEqualTo("message type 199 is from a newer Heddle (schema version 9)");
  }

  @Test
  void aCopyOutlivesItsBytesAndRefusesTheWrongDecoder() {
    byte[] bytes =
        new Sample(new Type(HeartbeatDecoder.TEMPLATE_ID, "Heartbeat", 0, List.of()), 1, 0).bytes;
    Message copy = wrap(bytes).copy();
    Arrays.fill(bytes, (byte) 0);
    assertThat(copy.templateId()).isEqualTo(HeartbeatDecoder.TEMPLATE_ID);
    assertThatThrownBy(() -> copy.decode(new ResyncDecoder()))
        .hasMessage("ResyncDecoder cannot read message type 101");
  }

  private static Message wrap(byte[] bytes) {
    return new Message().wrap(new UnsafeBuffer(bytes), 0, bytes.length);
  }
}
