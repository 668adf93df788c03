package dev.heddle.transport;

import java.util.function.Consumer;

/** Packs frames, of any senders, into one write. Holds them for as long as the wire is busy. */
final class Batch {
  /** Somewhere to write whole frames. */
  @FunctionalInterface
  interface Wire {
    /** Takes the first {@code length} bytes of the flyweight's buffer, or takes nothing. */
    boolean offer(Frame frames, int length);
  }

  private final Frame frames = new Frame(Frame.MAX_BYTES);
  private final Wire wire;
  private int length;
  private boolean urgent;

  Batch(Wire wire) {
    this.wire = wire;
  }

  /** Points the flyweight at each frame in turn. False if it met one that was cut or misshapen. */
  static boolean unpack(Frame frames, int length, Consumer<Frame> handler) {
    int at = 0;
    while (length - at >= Frame.MIN_BYTES) {
      int frameLength = frames.at(at).length();
      if (frameLength < Frame.MIN_BYTES || frameLength > length - at) {
        return false;
      }
      handler.accept(frames);
      at += frameLength;
    }
    return at == length;
  }

  /** Whether a frame of this length can be added, after transmitting if need be. */
  boolean makeRoom(int frameLength) {
    return frameLength <= Frame.MAX_BYTES - length || transmit();
  }

  /** Where to write the next frame, once room has been made. */
  Frame next() {
    return frames.at(length);
  }

  /** Keeps the frame written at {@link #next}. */
  void add(Frame written) {
    length += written.length();
    urgent |= !written.hasKnownKind() || written.kind() != SenderId.Kind.NODE;
  }

  /** What it holds is not to wait for company. A master's frames never do. */
  void hurry() {
    urgent = true;
  }

  /** Transmits, unless all that it holds can wait for its turn. True if it is waiting for that. */
  boolean holdOrTransmit(Pace pace, long nowNanos) {
    if (length == 0) {
      return false;
    }
    urgent = urgent || pace.takeTurn(nowNanos);
    boolean held = !urgent;
    if (urgent) {
      transmit();
    }
    return held;
  }

  /** True if nothing is left. */
  boolean transmit() {
    if (length > 0 && wire.offer(frames, length)) {
      clear();
    }
    return length == 0;
  }

  boolean isEmpty() {
    return length == 0;
  }

  void clear() {
    urgent = false;
    length = 0;
  }
}
