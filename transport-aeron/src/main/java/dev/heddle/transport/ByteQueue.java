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

  // The page where the last peek ended, and how far it is from the head's start, or a negative
  // number. The next peek mostly goes on from there, and need not walk what is still
  // unacknowledged.
  private int mark;
  private int markStart = -1;

  ByteQueue(Pages pages) {
    this.pages = pages;
  }

  int size() {
    return size;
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
    if (length == 0) {
      return;
    }
    int from = headOffset + skip;
    if (markStart < 0 || markStart > from) {
      mark = head;
      markStart = 0;
    }
    for (int done = 0; done < length; ) {
      int within = from + done - markStart;
      if (within < Pages.BYTES) {
        int part = Math.min(length - done, Pages.BYTES - within);
        System.arraycopy(
            pages.slab(mark), Pages.offset(mark) + within, target, offset + done, part);
        done += part;
      } else {
        mark = pages.next(mark);
        markStart += Pages.BYTES;
      }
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
      markStart = Math.max(-1, markStart - Pages.BYTES);
    }
    if (size == 0) {
      markStart = -1;
      tail = NONE;
      headOffset = 0;
    }
  }

  void clear() {
    discard(size);
  }
}
