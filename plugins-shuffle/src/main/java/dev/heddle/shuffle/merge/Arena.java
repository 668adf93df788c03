package dev.heddle.shuffle.merge;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Memory off the heap, so that the socket reads straight into it and the collector never copies it.
 * Pages are made as they are needed, and segments lie end to end across them.
 */
final class Arena {
  private static final int LARGEST_PAGE_BYTES = 8 << 20;

  private static final class Page {
    final ByteBuffer bytes;
    int leases;

    Page(ByteBuffer bytes) {
      this.bytes = bytes;
    }
  }

  /** Room for one segment. */
  final class Lease {
    final List<ByteBuffer> slices = new ArrayList<>();

    private final List<Page> pages = new ArrayList<>();
    private final long heapBytes;
    private volatile boolean released;

    private Lease(long heapBytes) {
      this.heapBytes = heapBytes;
    }

    boolean isReleased() {
      return released;
    }

    void release() {
      giveBack(this);
    }
  }

  private final PagePool pool;
  private final int pageBytes;
  private final Deque<Page> free = new ArrayDeque<>();
  private long budget;
  private long used;
  private @Nullable Page open;
  private int openRoom;

  Arena(PagePool pool, long budget) {
    this.pool = pool;
    this.budget = budget;
    pageBytes = (int) Math.min(LARGEST_PAGE_BYTES, Long.highestOneBit(Math.max(4096, budget / 64)));
  }

  synchronized long budget() {
    return budget;
  }

  /** Returns null if that does not fit, together with what it will cost on the heap. */
  synchronized @Nullable Lease lease(long bytes, long heapBytes) {
    if (bytes > budget) {
      return null;
    }
    long pages = (Math.max(0, bytes - openRoom) + pageBytes - 1) / pageBytes;
    // Free pages are still memory, so they count until they are used again.
    long newPages = Math.max(0, pages - free.size());
    if (used + newPages * pageBytes + heapBytes > budget || !grow(newPages)) {
      return null;
    }
    used += heapBytes;
    Lease lease = new Lease(heapBytes);
    for (long left = bytes; left > 0; ) {
      if (open == null || openRoom == 0) {
        open = free.pop();
        openRoom = pageBytes;
      }
      int count = (int) Math.min(left, openRoom);
      lease.slices.add(open.bytes.slice(pageBytes - openRoom, count));
      lease.pages.add(open);
      open.leases++;
      openRoom -= count;
      left -= count;
    }
    return lease;
  }

  /** Gives up the pages that no lease holds. */
  synchronized void trim() {
    free.forEach(page -> pool.give(page.bytes));
    used -= (long) free.size() * pageBytes;
    free.clear();
  }

  private synchronized void giveBack(Lease lease) {
    if (lease.released) {
      return;
    }
    lease.released = true;
    used -= lease.heapBytes;
    for (Page page : lease.pages) {
      if (--page.leases == 0) {
        free.push(page);
        if (page.equals(open)) {
          open = null;
          openRoom = 0;
        }
      }
    }
  }

  private boolean grow(long pages) {
    try {
      for (long i = 0; i < pages; i++) {
        free.push(new Page(pool.take(pageBytes)));
        used += pageBytes;
      }
      return true;
    } catch (OutOfMemoryError e) {
      // The JVM allows less than the budget. Make do, and leave it some for its own buffers.
      int spare = Math.min(free.size(), (int) (used / pageBytes / 4));
      for (int i = 0; i < spare; i++) {
        free.pop();
        used -= pageBytes;
      }
      budget = used;
      return false;
    }
  }
}
