package dev.heddle.shuffle.serve;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** An application whose outputs this node serves. */
final class Job {
  private static final int OPENERS = 2;

  /** Threads of its own open its files, so that an open which hangs holds up no other job. */
  final ThreadPoolExecutor opener;

  private final Layout layout;
  private volatile Access access;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Access(byte[] secret, List<UserFolder> folders) {}

  Job(Layout layout, byte[] secret, List<UserFolder> folders) {
    this.layout = layout;
    access = new Access(secret, folders);
    opener =
        new ThreadPoolExecutor(
            OPENERS,
            OPENERS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(), // At most one entry for each connection.
            new DefaultThreadFactory("shuffle-open", true));
    opener.allowCoreThreadTimeOut(true);
  }

  void update(byte[] secret, List<UserFolder> folders) {
    access = new Access(secret, folders);
  }

  byte[] secret() {
    return access.secret();
  }

  OpenOutput open(String name) throws IOException {
    return layout.open(access.folders(), name);
  }

  void end() {
    opener.shutdown();
  }

  boolean hasEnded() {
    return opener.isShutdown();
  }
}
