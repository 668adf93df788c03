package dev.heddle.transport;

import static java.util.Objects.requireNonNull;

import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** A queue of bytes in small pooled pages. An empty one holds no page. */
final class ByteQueue {
  private static final int PAGE_BYTES = 512;

  private static final class Page {
    final byte[] bytes = new byte[PAGE_BYTES];
    @Nullable Page next;
  }

  /** The free pages of all the queues of one thread. Keeps at most 32 MiB. */
  static final class Pool {
    private static final int MAX_FREE = (32 << 20) / PAGE_BYTES;

    private @Nullable Page free;
    private int count;

    private Page take() {
      Page page = free;
      if (page == null) {
        return new Page();
      }
      free = page.next;
      page.next = null;
      count--;
      return page;
    }

    private void give(Page page) {
      if (count < MAX_FREE) {
        page.next = free;
        free = page;
        count++;
      }
    }
  }

  private final Pool pool;
  private @Nullable Page head;
  private @Nullable Page tail;
  private int headOffset;
  private int size;

  ByteQueue(Pool pool) {
    this.pool = pool;
  }

  int size() {
    return size;
  }

  void append(DirectBuffer source, int offset, int length) {
    for (int done = 0; done < length; ) {
      int used = (headOffset + size) % PAGE_BYTES;
      Page page = tail;
      if (page == null) {
        page = pool.take();
        head = page;
      } else if (used == 0) {
        page.next = pool.take();
        page = page.next;
      }
      tail = page;
      int part = Math.min(length - done, PAGE_BYTES - used);
      source.getBytes(offset + done, page.bytes, used, part);
      done += part;
      size += part;
    }
  }

  /** Copies bytes out, starting {@code skip} bytes from the front, and leaves them queued. */
  void peek(int skip, byte[] target, int offset, int length) {
    int from = headOffset + skip;
    Page page = head;
    for (int done = 0; done < length; page = page.next) {
      requireNonNull(page);
      if (from < PAGE_BYTES) {
        int part = Math.min(length - done, PAGE_BYTES - from);
        System.arraycopy(page.bytes, from, target, offset + done, part);
        done += part;
      }
      from = Math.max(0, from - PAGE_BYTES);
    }
  }

  void take(byte[] target, int offset, int length) {
    peek(0, target, offset, length);
    discard(length);
  }

  void discard(int length) {
    size -= length;
    headOffset += length;
    while (head != null && (size == 0 || headOffset >= PAGE_BYTES)) {
      Page page = head;
      head = page.next;
      pool.give(page);
      headOffset -= PAGE_BYTES;
    }
    if (size == 0) {
      tail = null;
      headOffset = 0;
    }
  }

  void clear() {
    discard(size);
  }
}
