package dev.heddle.transport.store;

import io.aeron.cluster.NodeStateFile;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.channels.Selector;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.CloseHelper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that a member of three does beyond what a lone one does: joining, lending and rejoining. */
final class Fellowship implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Fellowship.class);

  /** How many leader timeouts a member may go without progress while the others have a leader. */
  private static final int PATIENCE = 10;

  final Peers peers;

  private final StoreOptions options;
  private final StoreFolder folder;
  private final FolderCopies copies;
  private long lastPosition;
  private long progressNanos = System.nanoTime();
  private long nextCopyNanos = System.nanoTime();

  Fellowship(StoreOptions options, StoreFolder folder, Selector selector, Runnable wakeStore) {
    this.options = options;
    this.folder = folder;
    options.resolve();
    InetSocketAddress own = options.members.get(options.self);
    Peers opened = null;
    try {
      // Aeron would only log that these are taken.
      for (int i = 1; i < StoreOptions.PORTS; i++) {
        new DatagramSocket(own.getPort() + i, own.getAddress()).close();
      }
      opened = new Peers(options, selector);
      peers = opened;
      copies = new FolderCopies(options, wakeStore);
    } catch (IOException e) {
      CloseHelper.quietClose(opened);
      throw new StoreException(
          "cannot listen on ports %d to %d of %s: %s; free them or configure another address"
              .formatted(own.getPort(), own.getPort() + 2, own.getHostString(), e.getMessage()),
          e);
    }
  }

  /**
   * @param running whether the data is in use, and so known to be sound
   */
  void work(Peers.Status status, boolean running, long now) throws IOException {
    peers.work(status, now);
    boolean awaitingLease = status.elected() && !peers.hasLease();
    FolderCopies.Request request = awaitingLease ? null : copies.nextRequest();
    if (request == null) {
      return;
    }
    try {
      if (!running || (request.onlyFromLeader() && !peers.hasLease())) {
        throw new IOException("this member does not lead");
      }
      FolderImage image = new FolderImage(folder.data);
      if (!request.image().complete(image)) {
        image.close();
      }
    } catch (IOException e) {
      request.image().completeExceptionally(e);
    }
  }

  /** Whether this member, which is in an election, will not get out of it without a copy. */
  boolean isStranded(long position, long logEnd, long now) {
    if (position != lastPosition || peers.find(Peers.Status::elected) == Peers.NOBODY) {
      lastPosition = position;
      noteProgress(now);
    }
    return now - nextCopyNanos >= 0
        && (ahead(logEnd) != Peers.NOBODY || now - progressNanos > PATIENCE * options.timeoutNanos);
  }

  void noteProgress(long now) {
    progressNanos = now;
  }

  /** Replaces data that is sound, keeping this member's vote. False if nobody gave a copy. */
  boolean catchUp(long logEnd) {
    int ahead = ahead(logEnd);
    return ahead == Peers.NOBODY
        ? copy(peers.find(Peers.Status::elected), true, true)
        : copy(ahead, false, true);
  }

  /** Replaces data that is missing or damaged. False if there is no leader to give a copy. */
  boolean restore() {
    return copy(peers.find(Peers.Status::elected), true, false);
  }

  @Override
  public void close() {
    CloseHelper.quietCloseAll(peers, copies);
  }

  /** A member that has purged past this log's end has committed all that matters in it. */
  private int ahead(long logEnd) {
    return peers.find(status -> status.logStart() > logEnd);
  }

  private boolean copy(int donor, boolean onlyFromLeader, boolean sound) {
    if (donor == Peers.NOBODY || System.nanoTime() - nextCopyNanos < 0) {
      return false;
    }
    InetSocketAddress address = options.members.get(donor);
    String from = address.getHostString() + ":" + address.getPort();
    try {
      Path incoming = folder.incoming();
      copies.fetch(donor, onlyFromLeader, incoming);
      if (sound) {
        Path vote = Path.of(StoreFolder.TERMS, NodeStateFile.FILENAME);
        StoreFiles.replace(
            incoming.resolve(vote), out -> Files.copy(folder.data.resolve(vote), out));
      }
      folder.install(incoming, !sound);
      LOG.info("Copied the state from {}", from);
      return true;
    } catch (IOException e) {
      LOG.warn("Cannot copy the state from {}: {}", from, e.toString());
      return false;
    } finally {
      // With sound data, each try costs a restart of Aeron.
      nextCopyNanos = System.nanoTime() + (sound ? 5 : 1) * options.timeoutNanos;
      noteProgress(System.nanoTime());
    }
  }
}
