package dev.heddle.transport.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a member that is new, damaged or too far behind a copy of another's data, over TCP. Aeron
 * ships no snapshots. Each end seals what it says in the context of the other's random number.
 */
final class FolderCopies implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderCopies.class);
  private static final int VERSION = 1;
  private static final int NONCE_BYTES = 16;
  private static final int HANDSHAKE_MILLIS = 2000;
  private static final int SILENCE_MILLIS = 10_000;
  private static final int MAX_CALLERS = 8;

  /** A caller that has proved the key, and waits for the store's thread to take an image. */
  record Request(boolean onlyFromLeader, CompletableFuture<FolderImage> image) {}

  private final StoreOptions options;
  private final Runnable wakeStore;
  private final ServerSocket server = new ServerSocket();
  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final Set<Socket> callers = ConcurrentHashMap.newKeySet();
  private final Thread acceptor;

  FolderCopies(StoreOptions options, Runnable wakeStore) throws IOException {
    this.options = options;
    this.wakeStore = wakeStore;
    try {
      server.bind(options.members.get(options.self));
    } catch (IOException e) {
      CloseHelper.quietClose(server);
      throw e;
    }
    acceptor = inBackground(this::accept);
  }

  @Nullable Request nextRequest() {
    return requests.poll();
  }

  /**
   * @param onlyFromLeader for a member that may have lost entries, which only a leader surely has
   */
  void fetch(int member, boolean onlyFromLeader, Path into) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(options.members.get(member), HANDSHAKE_MILLIS);
      socket.setSoTimeout(SILENCE_MILLIS);
      DataInputStream in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      int version = in.readUnsignedByte();
      if (version != VERSION) {
        throw new IOException("it sends copies in version " + version + ", not " + VERSION);
      }
      Seal seal = new Seal(options.keys(), "copy request");
      DataOutputStream out =
          SealedStreams.writing(socket.getOutputStream(), seal, Changes.bytes(in, NONCE_BYTES));
      byte[] nonce = Seal.random(NONCE_BYTES);
      out.write(nonce);
      out.writeBoolean(onlyFromLeader);
      out.flush();
      FolderImage.extract(SealedStreams.reading(in, new Seal(options.keys(), "copy"), nonce), into);
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(server);
    try {
      // The port stays taken for as long as a thread is in accept().
      acceptor.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    CloseHelper.quietCloseAll(callers);
  }

  private void accept() {
    while (!server.isClosed()) {
      try {
        Socket caller = server.accept();
        if (callers.size() < MAX_CALLERS) {
          callers.add(caller);
          inBackground(() -> serve(caller));
        } else {
          caller.close();
        }
      } catch (IOException e) {
        // Out of descriptors, it would spin.
        LockSupport.parkNanos(server.isClosed() ? 0 : 100_000_000);
      }
    }
  }

  private void serve(Socket caller) {
    try (caller) {
      AtomicBoolean proved = new AtomicBoolean();
      CompletableFuture.delayedExecutor(HANDSHAKE_MILLIS, MILLISECONDS, Runnable::run)
          .execute(() -> CloseHelper.quietClose(proved.get() ? null : caller));
      byte[] challenge = Seal.random(NONCE_BYTES);
      caller.getOutputStream().write(VERSION);
      caller.getOutputStream().write(challenge);
      Seal seal = new Seal(options.keys(), "copy request");
      DataInputStream in = SealedStreams.reading(caller.getInputStream(), seal, challenge);
      byte[] nonce = Changes.bytes(in, NONCE_BYTES);
      Request request = new Request(in.readBoolean(), new CompletableFuture<>());
      proved.set(true);
      requests.add(request);
      wakeStore.run();
      try (FolderImage image = request.image.orTimeout(SILENCE_MILLIS, MILLISECONDS).join()) {
        image.writeTo(
            SealedStreams.writing(
                caller.getOutputStream(), new Seal(options.keys(), "copy"), nonce));
      }
      LOG.info("Sent a copy of the state to {}", caller.getInetAddress().getHostAddress());
    } catch (IOException | CompletionException e) {
      LOG.debug("No copy for {}", caller.getRemoteSocketAddress(), e);
    } finally {
      callers.remove(caller);
    }
  }

  private static Thread inBackground(Runnable task) {
    Thread thread = new Thread(task, "heddle-store-copies");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
