package dev.heddle.simulator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a replay's nodes: those given, those beside the trace, or those that it implies. */
final class NodeChoice {
  private NodeChoice() {}

  static Cluster choose(@Nullable Path given, Path traceFile, Trace trace, List<String> notes) {
    if (given != null) {
      return read(given, notes);
    }
    Path beside = trace.format() == Trace.Format.ALIBABA ? listBeside(traceFile) : null;
    Cluster cluster = beside == null ? trace.cluster() : read(beside, notes);
    notes.add("Without --nodes, " + cluster.origin() + ".");
    return cluster;
  }

  static Cluster read(Path file, List<String> notes) {
    String text = TextFile.read(file);
    return new Cluster(
        JsonFile.isJson(text)
            ? SlsNodes.read(new JsonFile(file, text), notes)
            : AlibabaFormat.readNodes(file, text, notes),
        "the nodes are those of " + file.getFileName() + ", which lies beside the trace",
        false);
  }

  /** The only node list in the trace's folder, or null. */
  private static @Nullable Path listBeside(Path trace) {
    Path folder = trace.resolveSibling("");
    List<Path> lists;
    try (Stream<Path> entries = Files.list(folder)) {
      lists = entries.filter(entry -> isNodeList(entry) && !entry.equals(trace)).sorted().toList();
    } catch (IOException e) {
      return null;
    }
    if (lists.size() > 1) {
      throw new ReplayException(
          "several node lists lie beside the trace; choose one with --nodes: "
              + lists.stream().map(Path::toString).collect(Collectors.joining(", ")));
    }
    return lists.isEmpty() ? null : lists.get(0);
  }

  private static boolean isNodeList(Path file) {
    return String.valueOf(file.getFileName())
        .toLowerCase(Locale.ROOT)
        .matches("([^.].*[-_.])?(node[-_]list.*|nodes)\\.csv");
  }
}
