package dev.heddle.transport.store;

import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells the listener of each change, in order, on a thread that it may hold up. */
final class Announcer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Announcer.class);

  private final ReplicatedStore.Listener listener;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "heddle-store-events"));
  private @Nullable LeaderTerm term;
  private int leader = Peers.NOBODY;

  Announcer(ReplicatedStore.Listener listener) {
    this.listener = listener;
  }

  void leading(LeaderTerm next) {
    if (term != next) {
      following(Peers.NOBODY);
      term = next;
      tell(() -> listener.onLeading(next));
    }
  }

  void following(int member) {
    if (term != null || leader != member) {
      term = null;
      leader = member;
      tell(() -> listener.onFollowing(member));
    }
  }

  void failed(StoreException cause) {
    tell(() -> listener.onFailure(cause));
  }

  /** What was announced is still told. */
  @Override
  public void close() {
    thread.shutdown();
  }

  private void tell(Runnable call) {
    thread.execute(
        () -> {
          try {
            call.run();
          } catch (RuntimeException e) {
            LOG.error("The store's listener failed", e);
          }
        });
  }
}
