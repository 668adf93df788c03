package dev.heddle.protocol.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A key that signs with SipHash-2-4 and its 128-bit tag. Frames and tokens are about a hundred
 * bytes, on which HMAC-SHA256 takes five times as long even with the processor's help.
 */
public final class SipHash {
  public static final int TAG_BYTES = 16;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final long k0;
  private final long k1;

  /** Takes SipHash's own key, the first 16 bytes. */
  SipHash(byte[] key) {
    k0 = (long) LONGS.get(key, 0);
    k1 = (long) LONGS.get(key, Long.BYTES);
  }

  /** From a secret of any length. */
  public static SipHash of(byte[] secret) {
    return new SipHash(sha256(secret));
  }

  public static byte[] sha256(byte[] bytes) {
    return Hmac.sha256().digest(bytes);
  }

  /** Reads it, to bring it into the cache. */
  public int touch() {
    return k0 == k1 ? 1 : 0;
  }

  /** Writes the tag of a range just after it. */
  public void sign(byte[] bytes, int from, int to) {
    tag(bytes, from, to, true);
  }

  /** Whether a range is followed by its tag. Takes the same time wherever that differs. */
  public boolean hasSigned(byte[] bytes, int from, int to) {
    return tag(bytes, from, to, false) == 0;
  }

  /** Returns the bits in which the tag differs from what followed the range. */
  private long tag(byte[] bytes, int from, int to, boolean write) {
    long v0 = k0 ^ 0x736f6d6570736575L;
    long v1 = k1 ^ 0x646f72616e646f6dL ^ 0xee;
    long v2 = k0 ^ 0x6c7967656e657261L;
    long v3 = k1 ^ 0x7465646279746573L;
    int words = (to - from) / Long.BYTES;
    int rest = (to - from) % Long.BYTES;
    // The tag's place lies after the range, so a whole word can be read here.
    long last = (long) LONGS.get(bytes, to - rest) & ((1L << (Byte.SIZE * rest)) - 1);
    last |= (long) (to - from) << 56;
    long difference = 0;

    // Each step is two rounds: one for each word and the last, then two for each half of the tag.
    for (int step = 0; step <= words + 4; step++) {
      long word = 0;
      if (step < words) {
        word = (long) LONGS.get(bytes, from + step * Long.BYTES);
      } else if (step == words) {
        word = last;
      } else if (step == words + 1) {
        v2 ^= 0xee;
      } else if (step == words + 3) {
        difference = emit(v0 ^ v1 ^ v2 ^ v3, bytes, to, write);
        v1 ^= 0xdd;
      }
      v3 ^= word;
      for (int round = 0; round < 2; round++) {
        v0 += v1;
        v2 += v3;
        v1 = Long.rotateLeft(v1, 13) ^ v0;
        v3 = Long.rotateLeft(v3, 16) ^ v2;
        v0 = Long.rotateLeft(v0, 32) + v3;
        v2 += v1;
        v1 = Long.rotateLeft(v1, 17) ^ v2;
        v3 = Long.rotateLeft(v3, 21) ^ v0;
        v2 = Long.rotateLeft(v2, 32);
      }
      v0 ^= word;
    }
    return difference | emit(v0 ^ v1 ^ v2 ^ v3, bytes, to + Long.BYTES, write);
  }

  private static long emit(long half, byte[] bytes, int at, boolean write) {
    long difference = half ^ (long) LONGS.get(bytes, at);
    if (write) {
      LONGS.set(bytes, at, half);
    }
    return difference;
  }
}
