package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reads containers' logs by offset, and lets a call wait for more without holding a thread. */
final class LogReader implements AutoCloseable {
  private static final int ANSWER_BYTES = 1 << 20;
  private static final int MAX_WAITING = 1024;
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

  private record Waiter(
      List<LogCursor> cursors, long deadline, CompletableFuture<List<LogChunk>> answer) {}

  /** What a cursor would find. */
  private record Glance(@Nullable LogFile file, long unread, boolean running) {
    boolean isNews() {
      return unread > 0 || (file != null && !running);
    }
  }

  private final NodeFolders folders;
  private final Set<ContainerId> running = ConcurrentHashMap.newKeySet();
  private final Queue<Waiter> waiters = new LinkedBlockingQueue<>(MAX_WAITING);
  private final Thread thread = Halt.threads("nm-logs").newThread(this::serveWaiters);
  private final LogCapper capper;
  private volatile boolean closed;

  LogReader(NodeFolders folders, int limitMb) {
    capper = new LogCapper(folders, limitMb, running::contains);
    this.folders = folders;
    thread.start();
  }

  /** Call before the container's log folder exists. */
  void containerStarted(ContainerId id) {
    running.add(id);
    capper.watch(id);
  }

  void containerEnded(ContainerId id) {
    running.remove(id);
    LockSupport.unpark(thread);
  }

  /** The logs of a container that has ended, each within the limit. */
  List<LogFile> finishedFiles(ContainerId id) {
    Path folder = folders.findLogFolder(id);
    return folder == null || running.contains(id) ? List.of() : capper.capAll(folder);
  }

  /** One chunk for each cursor, as soon as any has data or has ended, or else after the wait. */
  CompletableFuture<List<LogChunk>> read(List<LogCursor> cursors, Duration wait) {
    Waiter waiter =
        new Waiter(cursors, System.nanoTime() + wait.toNanos(), new CompletableFuture<>());
    if (!answer(waiter)) {
      if (!waiters.offer(waiter)) {
        throw new HeddleException(
            Kind.UNAVAILABLE, MAX_WAITING + " calls are already waiting for this node's logs");
      }
      LockSupport.unpark(thread);
    }
    return waiter.answer();
  }

  private void serveWaiters() {
    while (!closed) {
      long began = System.nanoTime();
      waiters.removeIf(this::answer);
      if (waiters.isEmpty()) {
        LockSupport.park();
      } else {
        // Following many files takes a twentieth of a core at most.
        LockSupport.parkNanos(Math.max(POLL_NANOS, 20 * (System.nanoTime() - began)));
      }
    }
    waiters.removeIf(this::answer);
  }

  private boolean answer(Waiter waiter) {
    try {
      List<Glance> glances = new ArrayList<>();
      int news = 0;
      for (LogCursor cursor : waiter.cursors()) {
        Glance glance = glance(cursor);
        glances.add(glance);
        news += glance.isNews() ? 1 : 0;
      }
      if (news == 0 && !closed && System.nanoTime() - waiter.deadline() < 0) {
        return false;
      }
      List<LogChunk> chunks = new ArrayList<>();
      for (int i = 0; i < glances.size(); i++) {
        chunks.add(
            chunk(waiter.cursors().get(i), glances.get(i), ANSWER_BYTES / Math.max(1, news)));
      }
      waiter.answer().complete(chunks);
    } catch (IOException | InvalidPathException e) {
      String reason = e instanceof IOException io ? Diagnostics.describe(io) : e.getMessage();
      waiter
          .answer()
          .completeExceptionally(
              new HeddleException(Kind.INTERNAL, "cannot read a log: " + reason));
    }
    return true;
  }

  /** The order matters: a file is whole only if it was measured after the container had ended. */
  private Glance glance(LogCursor cursor) throws IOException {
    Path folder = folders.findLogFolder(cursor.container());
    boolean runs = running.contains(cursor.container());
    if (folder == null) {
      return new Glance(null, 0, runs);
    }
    LogFile file = new LogFile(folder.resolve(cursor.file()));
    return new Glance(file, Math.max(0, file.size() - cursor.offset()), runs);
  }

  private static LogChunk chunk(LogCursor cursor, Glance glance, int limit) throws IOException {
    LogFile file = glance.file();
    return file == null
        ? LogChunk.empty(cursor, glance.running() ? LogChunk.State.OPEN : LogChunk.State.ABSENT)
        : file.read(cursor, limit, cursor.offset() + glance.unread(), !glance.running());
  }

  @Override
  public void close() {
    capper.close();
    closed = true;
    LockSupport.unpark(thread);
  }
}
