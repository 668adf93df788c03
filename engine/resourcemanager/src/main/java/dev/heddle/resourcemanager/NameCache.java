package dev.heddle.resourcemanager;

import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** Decodes host and rack names, without allocating for one that it has seen lately. */
final class NameCache {
  private static final int SLOTS = 1 << 18;
  private static final int LONGEST_KEPT = 128;

  private final @Nullable String[] names = new String[SLOTS];

  String decode(DirectBuffer utf8) {
    int length = utf8.capacity();
    int hash = 0;
    for (int i = 0; i < length; i++) {
      hash = 31 * hash + utf8.getByte(i);
    }
    int slot = (hash * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(SLOTS - 1);
    String name = names[slot];
    if (name == null || !isAsciiOf(name, utf8)) {
      name = length == 0 ? "" : utf8.getStringWithoutLengthUtf8(0, length);
      if (length <= LONGEST_KEPT) {
        names[slot] = name;
      }
    }
    return name;
  }

  private static boolean isAsciiOf(String name, DirectBuffer utf8) {
    boolean same = name.length() == utf8.capacity();
    for (int i = 0; same && i < name.length(); i++) {
      same = name.charAt(i) == utf8.getByte(i);
    }
    return same;
  }
}
