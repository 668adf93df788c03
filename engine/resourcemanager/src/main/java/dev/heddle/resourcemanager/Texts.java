package dev.heddle.resourcemanager;

/** Bounds the words that peers send, before they are kept or passed on. */
final class Texts {
  /** In characters. Even at three bytes each, it is far below what a message may carry. */
  static final int LONGEST = 16_384;

  private static final String GAP = " [...] ";

  private Texts() {}

  /** Keeps both ends of a long text: the first says what failed, and the last often why. */
  static String cut(String text) {
    if (text.length() <= LONGEST) {
      return text;
    }
    int half = (LONGEST - GAP.length()) / 2;
    int head = Character.isHighSurrogate(text.charAt(half - 1)) ? half - 1 : half;
    int tail = text.length() - half;
    tail += Character.isLowSurrogate(text.charAt(tail)) ? 1 : 0;
    return text.substring(0, head) + GAP + text.substring(tail);
  }
}
