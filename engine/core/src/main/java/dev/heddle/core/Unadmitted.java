package dev.heddle.core;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * A leaf's applications that wait to be admitted. Those that every limit treats alike stand in one
 * line, and only its head need be looked at, however many a user's own limit holds back.
 */
final class Unadmitted {
  private record Kind(String user, int partition, List<Long> masterSize) {
    static Kind of(Application application) {
      long[] size = application.masterSize;
      return new Kind(
          application.user,
          application.homePartition,
          size == null ? List.of() : Arrays.stream(size).boxed().toList());
    }
  }

  /** The first of each line, in the order of admission. */
  final NavigableSet<Application> heads = new TreeSet<>(Application.ADMISSION_ORDER);

  private final Map<Kind, NavigableSet<Application>> lines = new HashMap<>();

  void add(Application application) {
    NavigableSet<Application> line =
        lines.computeIfAbsent(
            Kind.of(application), kind -> new TreeSet<>(Application.ADMISSION_ORDER));
    if (!line.isEmpty()) {
      heads.remove(line.first());
    }
    line.add(application);
    heads.add(line.first());
  }

  void remove(Application application) {
    Kind kind = Kind.of(application);
    NavigableSet<Application> line = lines.get(kind);
    if (line == null || !line.remove(application)) {
      return;
    }
    heads.remove(application);
    if (line.isEmpty()) {
      lines.remove(kind);
    } else {
      heads.add(line.first());
    }
  }
}
