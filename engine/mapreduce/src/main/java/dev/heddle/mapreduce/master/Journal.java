package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Logs a job's mishaps, and gathers what its client is told at the end. */
final class Journal {
  private static final int MOST_NOTES = 5;

  final Counters counters = new Counters();
  final Set<String> keysRead = new TreeSet<>();

  private final List<String> notes = new ArrayList<>();
  private final Consumer<String> log;

  Journal(Consumer<String> log) {
    this.log = log;
  }

  /** Records something that the job will try to get over. */
  void mishap(String counter, String text) {
    counters.add(counter, 1);
    log.accept(text);
    if (notes.size() < MOST_NOTES) {
      notes.add(text);
    }
  }

  Summary success() {
    return new Summary("", false, notes, counters, keysRead);
  }

  /** The cause is enough: the notes would only repeat it. */
  Summary failure(String cause, boolean refused) {
    log.accept(cause);
    return new Summary(cause, refused, List.of(), new Counters(), keysRead);
  }
}
