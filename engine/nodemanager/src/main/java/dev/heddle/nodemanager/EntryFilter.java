package dev.heddle.nodemanager;

import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses an archive's entries by a user's regular expression, which may not take for ever. */
final class EntryFilter {
  private static final int MAX_STEPS = 1_000_000;

  private final @Nullable Pattern pattern;

  /** Null takes every entry. */
  EntryFilter(@Nullable String pattern) {
    this.pattern = pattern == null ? null : Pattern.compile(pattern);
  }

  boolean wants(String name) throws IOException {
    try {
      return pattern == null
          || pattern
              .matcher(new Counted(name.startsWith("./") ? name.substring(2) : name))
              .matches();
    } catch (IllegalStateException | StackOverflowError e) {
      throw ArchiveWriter.refusal(
          name, "takes the pattern too long to match; simplify the pattern");
    }
  }

  private static final class Counted implements CharSequence {
    private final String text;
    private int steps;

    Counted(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      if (++steps > MAX_STEPS) {
        throw new IllegalStateException();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.substring(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
