package dev.heddle.transport;

import org.jspecify.annotations.Nullable;

/**
 * Finds a frame's peer by its epoch, in one step: the hub chooses epochs, so it takes only those
 * whose place in the table is free.
 */
final class Incarnations {
  private @Nullable HubPeer[] table = new HubPeer[64];
  private int size;

  /** Only the next peer to be {@linkplain #add added} may have it. */
  long newEpoch(Workspace workspace) {
    if (2 * size >= table.length) {
      @Nullable HubPeer[] smaller = table;
      table = new HubPeer[2 * smaller.length];
      for (HubPeer peer : smaller) {
        if (peer != null) {
          table[place(peer.epoch)] = peer;
        }
      }
    }
    long epoch;
    do {
      epoch = workspace.unique();
    } while (table[place(epoch)] != null);
    return epoch;
  }

  void add(HubPeer peer) {
    table[place(peer.epoch)] = peer;
    size++;
  }

  void remove(HubPeer peer) {
    if (peer.equals(table[place(peer.epoch)])) {
      table[place(peer.epoch)] = null;
      size--;
    }
  }

  /** The only one that could have this epoch. */
  @Nullable HubPeer at(long epoch) {
    return table[place(epoch)];
  }

  @Nullable HubPeer authorOf(Frame frame) {
    HubPeer peer = at(frame.epoch());
    return peer != null && peer.isNamedBy(frame) ? peer : null;
  }

  private int place(long epoch) {
    return (int) epoch & (table.length - 1);
  }
}
