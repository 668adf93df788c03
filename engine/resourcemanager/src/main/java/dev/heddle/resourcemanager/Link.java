package dev.heddle.resourcemanager;

import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.sbe.MessageEncoderFlyweight;

/**
 * The ResourceManager's side of one peer. Under back pressure, the scheduler's notices and orders
 * stay in the scheduler; other messages wait here, and go first. A peer that lets too many of them
 * pile up is cut off.
 */
abstract class Link {
  /** Past the 256 KiB that the transport holds. */
  static final int MAX_BACKLOG_BYTES = 8 << 20;

  /** What a waiting message costs besides its bytes. */
  private static final int OVERHEAD_BYTES = 96;

  private static final long UNUSED_MILLIS = 30_000;

  final Peer peer;
  private final Agenda agenda;
  private final Meters meters;
  private final Deque<StoredMessage> backlog = new ArrayDeque<>(0);
  private int backlogBytes;

  Link(Peer peer, Agenda agenda, Meters meters) {
    this.meters = meters;
    this.peer = peer;
    this.agenda = agenda;
  }

  abstract void onMessage(Message message);

  abstract void onMalformed(String cause);

  /** The sender has started afresh, on another link. */
  abstract void onReplaced();

  /** The link has been cut off for taking no messages. */
  abstract void onOverflow();

  /** Whether a node or a live attempt is behind the link. */
  abstract boolean isInUse();

  /** Sends what the scheduler holds for the peer, as far as there is room. */
  abstract void drain();

  /** Whether a message would go straight out. If not, {@link #drain} follows when there is room. */
  final boolean hasRoom() {
    boolean room = backlogBytes == 0 && peer.isWritable();
    if (!room && peer.isOpen()) {
      meters.linksFull.increment();
    }
    return room;
  }

  /** For what a busy hub may hold back for a few milliseconds, to send it with more. */
  final void sendUnhurried(MessageEncoderFlyweight message) {
    if (backlogBytes > 0 || !peer.sendUnhurried(message)) {
      send(message);
    }
  }

  final void send(MessageEncoderFlyweight message) {
    if (!peer.isOpen() || (backlog.isEmpty() && peer.send(message))) {
      return;
    }
    meters.linksFull.increment();
    backlog.add(new StoredMessage().copy(message));
    backlogBytes += message.encodedLength() + OVERHEAD_BYTES;
    if (backlogBytes > MAX_BACKLOG_BYTES) {
      meters.linksCutOff.increment();
      drop();
      agenda.soon(this::onOverflow);
    }
  }

  final void onWritable() {
    while (!backlog.isEmpty() && peer.send(backlog.element())) {
      backlogBytes -= backlog.remove().encodedLength() + OVERHEAD_BYTES;
    }
    drain();
  }

  /** The hub never forgets a peer by itself. The delay lets the last words cross. */
  final void dropIfUnused() {
    agenda.after(
        UNUSED_MILLIS,
        () -> {
          if (!isInUse()) {
            drop();
          }
        });
  }

  private void drop() {
    backlog.clear();
    backlogBytes = 0;
    if (peer.isOpen()) {
      peer.drop();
    }
  }
}
