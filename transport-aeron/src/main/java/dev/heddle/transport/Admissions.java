package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.heddle.protocol.internal.SipHash;
import io.aeron.protocol.SetupFlyweight;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import org.agrona.DirectBuffer;

/**
 * Decides which Aeron sessions the hub sets up. A node appends a signed frame to Aeron's set-up
 * datagram. Only a few sessions may come without one: enough to tell a node that its key is wrong,
 * and too few to keep the others out.
 */
final class Admissions {
  static final int MAX_STRANGERS = 16;

  /** Long enough for the driver to have made the image, if it ever will. */
  private static final long SETTING_UP_NANOS = SECONDS.toNanos(5);

  private final KeyResolver keys;
  private final IntPredicate isOpen;
  private final Frame frame = new Frame(Frame.MIN_BYTES);
  private final Map<Integer, Long> strangers = new HashMap<>();

  /**
   * @param isOpen whether the hub has the session with that id
   */
  Admissions(KeyResolver keys, IntPredicate isOpen) {

    this.keys = keys;
    this.isOpen = isOpen;
  }

  boolean admit(int session, DirectBuffer datagram, int length) {
    if (isIntroduced(session, datagram, length) || strangers.containsKey(session)) {
      return true;
    }
    long now = System.nanoTime();
    strangers
        .entrySet()
        .removeIf(each -> now - each.getValue() > SETTING_UP_NANOS && !isOpen.test(each.getKey()));
    return strangers.size() < MAX_STRANGERS && strangers.put(session, now) == null;
  }

  private boolean isIntroduced(int session, DirectBuffer datagram, int length) {
    if (length != SetupFlyweight.HEADER_LENGTH + Frame.MIN_BYTES) {
      return false;
    }
    datagram.getBytes(SetupFlyweight.HEADER_LENGTH, frame.bytes);
    if (frame.length() != Frame.MIN_BYTES
        || frame.version() != Frame.VERSION
        || frame.type() != Frame.INTRODUCTION
        || frame.serial() != session
        || !frame.hasKnownKind()
        || frame.kind() != SenderId.Kind.NODE) {
      return false;
    }
    byte[] key = keys.accepts(frame.keyId()) ? keys.keyOf(frame.sender(), frame.keyId()) : null;
    return key != null && frame.isSignedWith(SipHash.of(key));
  }
}
