package dev.heddle.shuffle.merge;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Pages that a reducer has finished with, for the container's next one. Fresh memory costs more, in
 * page faults, than fetching into it does. It holds no more than reducers have had at once.
 */
public final class PagePool {
  private final Deque<ByteBuffer> pages = new ArrayDeque<>();

  ByteBuffer take(int bytes) {
    synchronized (this) {
      if (!pages.isEmpty() && pages.element().capacity() == bytes) {
        return pages.pop();
      }
      pages.clear();
    }
    return ByteBuffer.allocateDirect(bytes);
  }

  synchronized void give(ByteBuffer page) {
    if (!pages.isEmpty() && pages.element().capacity() != page.capacity()) {
      pages.clear();
    }
    pages.push(page);
  }
}
