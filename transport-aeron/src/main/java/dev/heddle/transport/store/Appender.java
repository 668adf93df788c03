package dev.heddle.transport.store;

import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.cluster.codecs.MessageHeaderEncoder;
import io.aeron.protocol.DataHeaderFlyweight;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Puts a leader's writes in the log, and applies each entry when a majority has synced it. */
final class Appender {
  private static final int MAX_ENTRY_BYTES = Engine.MTU - DataHeaderFlyweight.HEADER_LENGTH;
  private static final int MAX_PART_BYTES =
      MAX_ENTRY_BYTES - Contents.HEADER_BYTES - Seal.OVERHEAD - 1;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Entry(byte[] sealed, long end, @Nullable Runnable onCommitted) {}

  final LeaderTerm term;

  private final ExclusivePublication log;
  private final Contents contents;
  private final Seal seal;
  private final ArrayDeque<Entry> uncommitted = new ArrayDeque<>();
  private final UnsafeBuffer frame = new UnsafeBuffer(new byte[MAX_ENTRY_BYTES]);
  private final byte[] part = new byte[1 + MAX_PART_BYTES];
  private ByteBuffer write = ByteBuffer.allocate(0);
  private Runnable onCommitted = () -> {};
  private byte[] lastTag;

  Appender(ExclusivePublication log, Contents contents, Seal seal, LeaderTerm term) {
    this.log = log;
    this.contents = contents;
    this.seal = seal;
    this.term = term;
    lastTag = contents.lastTag;
    new MessageHeaderEncoder().wrap(frame, 0).schemaId(Contents.SCHEMA).version(Contents.VERSION);
  }

  /** The log's window bounds the work. */
  int append() throws IOException {
    int entries = 0;
    while (log.availableWindow() > 0 && (write.hasRemaining() || takeWrite())) {
      int length = Math.min(write.remaining(), MAX_PART_BYTES);
      boolean last = length == write.remaining();
      part[0] = (byte) ((write.position() == 0 ? Contents.FIRST : 0) | (last ? Contents.LAST : 0));
      write.get(write.position(), part, 1, length);
      byte[] sealed = seal.seal(lastTag, part, 1 + length);
      frame.putBytes(Contents.HEADER_BYTES, sealed);
      long end = log.offer(frame, 0, Contents.HEADER_BYTES + sealed.length);
      if (end < 0) {
        return end == Publication.ADMIN_ACTION ? entries + 1 : entries;
      }
      write = last ? ByteBuffer.allocate(0) : write.position(write.position() + length);
      lastTag = Seal.tagOf(sealed);
      uncommitted.add(new Entry(sealed, end, last ? onCommitted : null));
      entries++;
    }
    return entries;
  }

  int commit(long position) {
    int entries = 0;
    for (; !uncommitted.isEmpty() && uncommitted.element().end <= position; entries++) {
      Entry entry = uncommitted.remove();
      contents.apply(seal, Contents.VERSION, entry.sealed, entry.end);
      if (entry.onCommitted != null) {
        term.onCommitted(entry.onCommitted);
      }
    }
    if (entries > 0) {
      term.signal();
    }
    return entries;
  }

  private boolean takeWrite() throws IOException {
    LeaderTerm.Write next = term.nextWrite();
    if (next == null) {
      return false;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(next.bytes());
    Changes.write(next.changes(), new DataOutputStream(bytes));
    write = ByteBuffer.wrap(bytes.toByteArray());
    onCommitted = next.onCommitted();
    return true;
  }
}
