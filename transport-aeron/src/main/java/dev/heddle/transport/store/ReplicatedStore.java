package dev.heddle.transport.store;

import java.io.IOException;

/** One member of the store. Whichever leads is given a {@link Term}; the others only keep up. */
public final class ReplicatedStore implements AutoCloseable {
  /** Called on one thread, in order. A call may take long, and may close the store. */
  public interface Listener {
    /** This member leads until the next call of {@link #onFollowing}. */
    void onLeading(Term term);

    /**
     * This member does not lead, which is also how it starts and ends.
     *
     * @param leader the index of the one that does, or -1 if none is known
     */
    void onFollowing(int leader);

    /** The store has stopped for good, as on a corrupt folder with no other member to mend it. */
    void onFailure(StoreException cause);
  }

  private final Member member;
  private final Thread thread;

  private ReplicatedStore(StoreOptions options, Announcer announcer) throws IOException {
    member = new Member(options, announcer);
    thread = new Thread(() -> run(options, announcer), "heddle-store");
  }

  /**
   * Locks the folder, binds the ports and returns; the rest happens on the store's own thread.
   *
   * @throws StoreException if the folder or a port cannot be used
   */
  public static ReplicatedStore open(StoreOptions options, Listener listener) {
    try {
      ReplicatedStore store = new ReplicatedStore(options, new Announcer(listener));
      store.thread.start();
      return store;
    } catch (IOException e) {
      throw unusable(options, e);
    }
  }

  /** Ends this member's term, if it has one, so that there is an election. */
  public void standDown() {
    member.standDown();
  }

  /** Ends any term, and waits until the folder and the ports are free. */
  @Override
  public void close() {
    member.stop();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run(StoreOptions options, Announcer announcer) {
    try (member) {
      member.run();
    } catch (StoreException e) {
      announcer.failed(e);
    } catch (Exception | Error e) {
      announcer.failed(unusable(options, e));
    } finally {
      announcer.close();
    }
  }

  private static StoreException unusable(StoreOptions options, Throwable cause) {
    return new StoreException(
        "cannot use the state folder " + options.folder + ": " + cause, cause);
  }
}
