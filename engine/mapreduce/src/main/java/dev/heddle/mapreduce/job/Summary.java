package dev.heddle.mapreduce.job;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * How a job ended. It reaches the client as the application's diagnostics, where people read it
 * too.
 *
 * @param failure why it failed; empty if it succeeded
 * @param refused whether the failure lies in the request, a setting or the input
 * @param notes the first few mishaps that it got over
 * @param keysRead the settings that its plugins read
 */
public record Summary(
    String failure, boolean refused, List<String> notes, Counters counters, Set<String> keysRead) {
  private static final String REFUSED = "Refused: ";
  private static final String NOTE = "Note: ";
  private static final String COUNTER = "Counter: ";
  private static final String READ = "Plugins read: ";
  private static final int LONGEST_FAILURE = 4_000;
  private static final int LONGEST_NOTE = 300;

  public String toDiagnostics() {
    List<String> lines = new ArrayList<>();
    if (!failure.isEmpty()) {
      lines.add((refused ? REFUSED : "") + shorten(failure, LONGEST_FAILURE));
    }
    notes.forEach(note -> lines.add(NOTE + shorten(note.replace('\n', ' '), LONGEST_NOTE)));
    counters.toMap().forEach((name, sum) -> lines.add(COUNTER + name + "=" + sum));
    keysRead.forEach(key -> lines.add(READ + key));
    return String.join("\n", lines);
  }

  /** Whatever the master did not write, such as the cause of its own death, is the failure. */
  public static Summary fromDiagnostics(String diagnostics) {
    List<String> failure = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Counters counters = new Counters();
    Set<String> keysRead = new TreeSet<>();
    boolean refused = diagnostics.startsWith(REFUSED);
    for (String line : diagnostics.substring(refused ? REFUSED.length() : 0).split("\n", -1)) {
      int equals = line.lastIndexOf('=');
      if (line.startsWith(NOTE)) {
        notes.add(line.substring(NOTE.length()));
      } else if (line.startsWith(READ)) {
        keysRead.add(line.substring(READ.length()));
      } else if (line.startsWith(COUNTER) && equals > 0 && isLong(line.substring(equals + 1))) {
        counters.add(
            line.substring(COUNTER.length(), equals), Long.parseLong(line.substring(equals + 1)));
      } else {
        failure.add(line);
      }
    }
    return new Summary(String.join("\n", failure).strip(), refused, notes, counters, keysRead);
  }

  private static boolean isLong(String text) {
    try {
      return Long.toString(Long.parseLong(text)).equals(text);
    } catch (NumberFormatException e) {
      return false;
    }
  }

  /** Keeps both ends, since a program's last words matter as much as the task's name. */
  private static String shorten(String text, int most) {
    return text.length() <= most
        ? text
        : text.substring(0, most / 2) + " ... " + text.substring(text.length() - most / 2);
  }
}
