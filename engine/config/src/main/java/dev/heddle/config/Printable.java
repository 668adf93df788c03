package dev.heddle.config;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Makes text from a user's file fit to show in a one-line message. */
public final class Printable {
  private static final int LONGEST_QUOTE = 120;

  private Printable() {}

  /** Spells out the characters that a terminal would obey or hide. */
  public static String line(String text) {
    StringBuilder line = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isISOControl(c) || Character.getType(c) == Character.FORMAT) {
        line.append(String.format("\\u%04x", (int) c));
      } else {
        line.append(c);
      }
    }
    return line.toString();
  }

  /** Quotes a value, shortened if it is long. */
  public static String quote(String value) {
    boolean fits = value.length() <= LONGEST_QUOTE;
    return '"' + line(fits ? value : value.substring(0, LONGEST_QUOTE) + "...") + '"';
  }

  /** Why a file could not be used. The JDK's own message is often just the file's name. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof FileSystemException fs && fs.getReason() != null) {
      return fs.getReason();
    }
    return String.valueOf(failure.getMessage());
  }
}
