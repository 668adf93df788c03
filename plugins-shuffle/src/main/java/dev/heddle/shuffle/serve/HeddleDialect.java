package dev.heddle.shuffle.serve;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.shuffle.format.Proofs;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.format.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The service's half of {@link Wire}. */
final class HeddleDialect implements Dialect {
  private static final int FIXED_BYTES = Wire.GREETING.length() + 3;

  private final Session session;
  private final byte[] consumerNonce = new byte[Wire.NONCE_BYTES];
  private final byte[] serviceNonce = Proofs.nonce();
  private @Nullable String application;
  private @Nullable Job job;

  HeddleDialect(Session session) {
    this.session = session;
  }

  @Override
  public @Nullable Request read(ByteBuf in) {
    if (application == null) {
      readGreeting(in);
    }
    if (application != null && job == null && in.isReadable(Wire.PROOF_BYTES)) {
      readProof(in, application);
    }
    return job == null ? null : readRequest(in, job);
  }

  private void readGreeting(ByteBuf in) {
    int start = in.readerIndex();
    int text = Math.min(in.readableBytes(), Wire.GREETING.length());
    if (!Wire.GREETING.startsWith(in.toString(start, text, US_ASCII))) {
      session.close();
      return;
    }
    if (!in.isReadable(FIXED_BYTES)) {
      return;
    }
    int version = in.getUnsignedByte(start + text);
    ByteBuf answer = Unpooled.buffer().writeInt(Wire.MAGIC);
    if (version != Wire.VERSION || in.getByte(start + text + 1) != 0) {
      String reason =
          "the consumer asks for protocol version %d or a feature that the service lacks; it has version %d"
              .formatted(version, Wire.VERSION);
      session.refuse(writeReason(answer, Wire.INCOMPATIBLE, reason));
    } else if (in.isReadable(
        FIXED_BYTES + in.getUnsignedByte(start + text + 2) + Wire.NONCE_BYTES)) {
      application = readName(in.skipBytes(FIXED_BYTES - 1));
      in.readBytes(consumerNonce);
      session.send(answer.writeByte(Wire.OK).writeBytes(serviceNonce));
    }
  }

  private void readProof(ByteBuf in, String id) {
    byte[] proof = new byte[Wire.PROOF_BYTES];
    in.readBytes(proof);
    Job claimed = session.find(id);
    ByteBuf answer = Unpooled.buffer();
    if (claimed == null
        || !MessageDigest.isEqual(
            proof, Proofs.ofConsumer(claimed.secret(), id, consumerNonce, serviceNonce))) {
      session.refuse(
          writeReason(
              answer,
              Wire.DENIED,
              "it does not know the application, or has another secret for it"));
    } else if (!session.admit(claimed)) {
      session.refuse(
          writeReason(answer, Wire.BUSY, "it has reached " + ServerSettings.MAX_CONNECTIONS));
    } else {
      job = claimed;
      byte[] own = Proofs.ofService(claimed.secret(), id, consumerNonce, serviceNonce);
      session.send(answer.writeByte(Wire.OK).writeBytes(own));
    }
  }

  private @Nullable Request readRequest(ByteBuf in, Job proven) {
    if (!in.isReadable(Integer.BYTES)) {
      return null;
    }
    int length = in.getInt(in.readerIndex());
    if (length <= Integer.BYTES || length > Wire.MAX_REQUEST_BYTES) {
      session.close();
      return null;
    }
    if (!in.isReadable(Integer.BYTES + length)) {
      return null;
    }
    ByteBuf frame = in.skipBytes(Integer.BYTES).readSlice(length);
    int partition = frame.readInt();
    List<String> names = new ArrayList<>();
    while (frame.isReadable()) {
      if (names.size() == Wire.MAX_BATCH
          || !frame.isReadable(1 + frame.getUnsignedByte(frame.readerIndex()))) {
        session.close();
        return null;
      }
      names.add(readName(frame));
    }
    return new Request(proven, partition, names);
  }

  @Override
  public void writeHeader(ByteBuf out, String name, int partition, Segment segment) {
    int start = out.writeByte(Wire.OK).writerIndex();
    segment.write(out.internalNioBuffer(start, Segment.BYTES));
    out.writerIndex(start + Segment.BYTES);
  }

  @Override
  public boolean writeMissing(ByteBuf out, String reason) {
    writeReason(out, Wire.MISSING, reason);
    return true;
  }

  @Override
  public boolean keepsAlive() {
    return true;
  }

  private static String readName(ByteBuf in) {
    return in.readCharSequence(in.readUnsignedByte(), US_ASCII).toString();
  }

  private static ByteBuf writeReason(ByteBuf out, byte status, String reason) {
    byte[] text = reason.getBytes(UTF_8);
    int length = Math.min(text.length, Wire.MAX_REASON_BYTES);
    return out.writeByte(status).writeShort(length).writeBytes(text, 0, length);
  }
}
