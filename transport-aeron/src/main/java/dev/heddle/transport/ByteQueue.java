package dev.heddle.transport;

import static dev.heddle.transport.Pages.NONE;

import org.agrona.DirectBuffer;

/** A queue of bytes in small pooled pages. An empty one holds no page. */
final class ByteQueue {
  private final Pages pages;
  private int head = NONE;
  private int tail = NONE;
  private int headOffset;
  private int size;

  ByteQueue(Pages pages) {
    this.pages = pages;
  }

  int size() {
    return size;
  }

  /** Reads its first byte, to bring that into the cache. */
  int touch() {
    return head == NONE ? 0 : pages.slab(head)[Pages.offset(head) + headOffset];
  }

  void append(DirectBuffer source, int offset, int length) {
    for (int done = 0; done < length; ) {
      int used = (headOffset + size) % Pages.BYTES;
      if (used == 0) {
        tail = pages.takeAfter(tail);
        head = head == NONE ? tail : head;
      }
      int part = Math.min(length - done, Pages.BYTES - used);
      source.getBytes(offset + done, pages.slab(tail), Pages.offset(tail) + used, part);
      done += part;
      size += part;
    }
  }

  /** Copies bytes out, starting {@code skip} bytes from the front, and leaves them queued. */
  void peek(int skip, byte[] target, int offset, int length) {
    int from = headOffset + skip;
    int page = head;
    int tailStart = (headOffset + size - 1) / Pages.BYTES * Pages.BYTES;
    if (from >= tailStart) {
      from -= tailStart;
      page = tail;
    }
    for (int done = 0; done < length; page = pages.next(page)) {
      if (from < Pages.BYTES) {
        int part = Math.min(length - done, Pages.BYTES - from);
        System.arraycopy(pages.slab(page), Pages.offset(page) + from, target, offset + done, part);
        done += part;
      }
      from = Math.max(0, from - Pages.BYTES);
    }
  }

  void take(byte[] target, int offset, int length) {
    peek(0, target, offset, length);
    discard(length);
  }

  void discard(int length) {
    size -= length;
    headOffset += length;
    while (head != NONE && (size == 0 || headOffset >= Pages.BYTES)) {
      int page = head;
      head = page == tail ? NONE : pages.next(page);
      pages.give(page);
      headOffset -= Pages.BYTES;
    }
    if (size == 0) {
      tail = NONE;
      headOffset = 0;
    }
  }

  void clear() {
    discard(size);
  }
}
