package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.Halt;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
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
  private record Glance(@Nullable Path file, long unread, boolean running) {
    boolean isNews() {
      return unread > 0 || (file != null && !running);
    }
  }

  private final NodeFolders folders;
  private final Set<ContainerId> running = ConcurrentHashMap.newKeySet();
  private final Queue<Waiter> waiters = new LinkedBlockingQueue<>(MAX_WAITING);
  private final Thread thread = Halt.threads("nm-logs").newThread(this::serveWaiters);
  private volatile boolean closed;

  LogReader(NodeFolders folders) {
    this.folders = folders;
    thread.start();
  }

  /** Call before the container's log folder exists. */
  void containerStarted(ContainerId id) {
    running.add(id);
  }

  void containerEnded(ContainerId id) {
    running.remove(id);
    LockSupport.unpark(thread);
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
    Path file = folder.resolve(cursor.file());
    return new Glance(file, Math.max(0, size(file) - cursor.offset()), runs);
  }

  private static LogChunk chunk(LogCursor cursor, Glance glance, int limit) throws IOException {
    Path file = glance.file();
    if (file == null) {
      return new LogChunk(
          cursor, new byte[0], glance.running() ? LogChunk.State.OPEN : LogChunk.State.ABSENT);
    }
    byte[] data = bytes(file, cursor.offset(), (int) Math.min(limit, glance.unread()));
    boolean ended = !glance.running() && data.length == glance.unread();
    return new LogChunk(
        new LogCursor(cursor.container(), cursor.file(), cursor.offset() + data.length),
        data,
        ended ? LogChunk.State.ENDED : LogChunk.State.OPEN);
  }

  /** A link or a pipe that a container left in its log folder counts as empty. */
  static long size(Path file) throws IOException {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return attributes.isRegularFile() ? attributes.size() : 0;
    } catch (NoSuchFileException e) {
      return 0;
    }
  }

  static byte[] bytes(Path file, long offset, int limit) throws IOException {
    if (limit == 0 || size(file) <= offset) {
      return new byte[0];
    }
    try (FileChannel channel = FileChannel.open(file, LinkOption.NOFOLLOW_LINKS)) {
      return Channels.newInputStream(channel.position(offset)).readNBytes(limit);
    }
  }

  @Override
  public void close() {
    closed = true;
    LockSupport.unpark(thread);
  }
}
