package dev.heddle.transport;

import java.util.ArrayDeque;

/** The hub's way back down one pipe, which any number of peers share, a frame each in turn. */
final class Session {
  /** Replies past this are not sent; their senders ask again. */
  private static final int MAX_REPLY_BYTES = 1 << 20;

  private final String name;
  private final ByteQueue replies;

  /** Replies, and masters' frames that cannot wait. */
  private final Batch prompt;

  /** The frames that wait for the session's turn, or for one among them that cannot. */
  private final Batch gathered;

  /** A node's frame is made at once, since by the session's turn it would have left the cache. */
  private final ArrayDeque<HubPeer> nodes = new ArrayDeque<>();

  private final ArrayDeque<HubPeer> urgentMasters = new ArrayDeque<>();

  /** A master's is made at that turn, so that it holds all that has come by then. */
  private final ArrayDeque<HubPeer> unhurriedMasters = new ArrayDeque<>();

  /** How many of those have had their turn. */
  private int released;

  /** Whether the wire was busy before a round of gathered frames was through. */
  private boolean inRound;

  private int nodesLeft;
  private boolean gatheredIsDue;
  private boolean closed;

  Session(String name, Workspace workspace, Batch.Wire wire) {
    this.name = name;
    prompt = new Batch(wire);
    gathered = new Batch(wire);
    replies = new ByteQueue(workspace.pages);
  }

  /** Queues a frame with no payload that belongs to no stream. */
  void reply(Frame frame) {
    if (!closed && replies.size() < MAX_REPLY_BYTES) {
      replies.append(frame.buffer, frame.start(), Frame.MIN_BYTES);
    }
  }

  void enqueueNode(HubPeer peer) {
    if (!closed) {
      nodes.add(peer);
    }
  }

  /** A node's frame cannot wait, and must not overtake that node's earlier ones. */
  void hurryNodes() {
    gatheredIsDue = true;
  }

  void enqueueMaster(HubPeer peer, boolean urgent) {
    if (!closed) {
      (urgent ? urgentMasters : unhurriedMasters).add(peer);
    }
  }

  boolean isHolding() {
    return !gatheredIsDue && !(gathered.isEmpty() && unhurriedMasters.isEmpty());
  }

  /** Lets the frames that have been waiting go with the next flush. */
  void release() {
    released = unhurriedMasters.size();
    gatheredIsDue = true;
  }

  /** Writes until there is nothing more or the wire is busy. Returns the number of frames. */
  int flush() {
    // A master's frames may be in either batch, so each is finished before the other is begun.
    if (!prompt.transmit()) {
      return 0;
    }
    // A round is bounded, and then the prompt frames have the wire, so neither starves the other.
    if (!inRound) {
      nodesLeft = nodes.size();
    }
    int frames = 0;
    for (; nodesLeft > 0 && nodes.element().takeTurn(this, gathered, false); frames++) {
      nodes.remove();
      nodesLeft--;
    }
    for (; released > 0 && unhurriedMasters.element().takeTurn(this, gathered, false); frames++) {
      unhurriedMasters.remove();
      released--;
    }
    inRound = nodesLeft > 0 || released > 0 || (gatheredIsDue && !gathered.transmit());
    gatheredIsDue = inRound || !nodes.isEmpty();
    return inRound ? frames : frames + flushPrompt();
  }

  /** Its peers keep their state, and carry on when they are heard on another session. */
  void close() {
    closed = true;
    replies.clear();
    nodes.clear();
    urgentMasters.clear();
    unhurriedMasters.clear();
    released = 0;
    nodesLeft = 0;
  }

  @Override
  public String toString() {
    return name;
  }

  private int flushPrompt() {
    int frames = 0;
    for (; replies.size() > 0 && prompt.makeRoom(Frame.MIN_BYTES); frames++) {
      Frame frame = prompt.next();
      replies.take(frame.bytes, frame.start(), Frame.MIN_BYTES);
      prompt.add(frame);
    }
    for (;
        !urgentMasters.isEmpty() && urgentMasters.element().takeTurn(this, prompt, true);
        frames++) {
      urgentMasters.remove();
    }
    prompt.transmit();
    return frames;
  }
}
