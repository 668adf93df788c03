package dev.heddle.shuffle.serve;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.shuffle.format.Proofs;
import dev.heddle.shuffle.format.Segment;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The one HTTP request that Hadoop's own reducers make. A node has a single {@code
 * mapreduce_shuffle}, so it must also serve the jobs that have not chosen Heddle's consumer.
 */
final class HadoopDialect implements Dialect {
  private static final int MAX_HEAD_BYTES = 16 * 1024;
  private static final String COMMON_HEADERS =
      "name: mapreduce\r\nversion: 1.0.0\r\nConnection: close\r\n";

  private final Session session;
  private int scanned;

  HadoopDialect(Session session) {
    this.session = session;
  }

  @Override
  public @Nullable Request read(ByteBuf in) {
    for (; scanned + Integer.BYTES <= in.readableBytes(); scanned++) {
      if (scanned > MAX_HEAD_BYTES) {
        return refuse("431 Request Header Fields Too Large", "");
      }
      if (in.getInt(in.readerIndex() + scanned) == 0x0d0a0d0a) {
        return parse(in.readCharSequence(scanned, ISO_8859_1).toString().split("\r\n", -1));
      }
    }
    return null;
  }

  private @Nullable Request parse(String[] lines) {
    String[] start = lines[0].split(" ", -1);
    if (start.length != 3 || !start[0].equals("GET") || !start[1].startsWith("/mapOutput?")) {
      return refuse("400 Bad Request", "");
    }
    String target = start[1];
    Map<String, String> headers = pairs(lines, ':');
    Map<String, String> query =
        pairs(target.substring(target.indexOf('?') + 1).split("&", -1), '=');
    String jobId = query.getOrDefault("job", "");
    String reduce = query.getOrDefault("reduce", "");
    String maps = query.getOrDefault("map", "");
    if (!"mapreduce".equals(headers.get("name"))
        || !"1.0.0".equals(headers.get("version"))
        || !jobId.startsWith("job_")
        || !reduce.matches("[0-9]{1,9}")
        || maps.isEmpty()) {
      return refuse("400 Bad Request", "");
    }
    Job job = session.find("application_" + jobId.substring("job_".length()));
    String hash = headers.getOrDefault("urlhash", "");
    if (job == null
        || !MessageDigest.isEqual(
            hash.getBytes(UTF_8),
            Proofs.ofHadoop(job.secret(), session.port() + target).getBytes(UTF_8))) {
      return refuse("401 Unauthorized", "");
    }
    if (!session.admit(job)) {
      // Hadoop reads the delay as milliseconds.
      return refuse("429 Too Many Requests", "Retry-After: 1000\r\n");
    }
    session.send(head("200 OK", "ReplyHash: " + Proofs.ofHadoop(job.secret(), hash) + "\r\n"));
    return new Request(job, Integer.parseInt(reduce), List.of(maps.split(",", -1)));
  }

  @Override
  public void writeHeader(ByteBuf out, String name, int partition, Segment segment) {
    writeVLong(out, name.length());
    out.writeCharSequence(name, US_ASCII);
    writeVLong(out, segment.stored());
    writeVLong(out, segment.raw());
    writeVLong(out, partition);
  }

  /** The protocol has no word for it. A reducer reports the outputs that an answer lacks. */
  @Override
  public boolean writeMissing(ByteBuf out, String reason) {
    Session.LOG.warn("A reducer's map output cannot be served: {}", reason);
    return false;
  }

  @Override
  public boolean keepsAlive() {
    return false;
  }

  private @Nullable Request refuse(String status, String headers) {
    session.refuse(head(status, headers + "Content-Length: 0\r\n"));
    return null;
  }

  private static ByteBuf head(String status, String headers) {
    return Unpooled.copiedBuffer(
        "HTTP/1.1 " + status + "\r\n" + COMMON_HEADERS + headers + "\r\n", US_ASCII);
  }

  private static Map<String, String> pairs(String[] texts, char separator) {
    Map<String, String> pairs = new HashMap<>();
    for (String text : texts) {
      int at = text.indexOf(separator);
      if (at > 0) {
        pairs.put(text.substring(0, at).toLowerCase(Locale.ROOT), text.substring(at + 1).trim());
      }
    }
    return pairs;
  }

  /** Hadoop's variable-length form of a number that is not negative. */
  private static void writeVLong(ByteBuf out, long value) {
    if (value <= Byte.MAX_VALUE) {
      out.writeByte((int) value);
      return;
    }
    int bytes = Long.BYTES - Long.numberOfLeadingZeros(value) / Byte.SIZE;
    out.writeByte(-112 - bytes);
    for (int i = bytes - 1; i >= 0; i--) {
      out.writeByte((int) (value >>> (i * Byte.SIZE)));
    }
  }
}
