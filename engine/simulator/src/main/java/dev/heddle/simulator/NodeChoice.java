package dev.heddle.simulator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a replay's nodes: those given, those beside the trace, or some made to fit it. */
final class NodeChoice {
  private NodeChoice() {}

  static List<Node> choose(
      @Nullable Path given, Path trace, List<Request> requests, List<String> notes) {
    if (given != null) {
      return AlibabaFormat.readNodes(given, notes);
    }
    Path beside = listBeside(trace);
    if (beside != null) {
      notes.add(
          "Without --nodes, the nodes are those of "
              + beside.getFileName()
              + ", which lies beside the trace.");
      return AlibabaFormat.readNodes(beside, notes);
    }
    List<Node> nodes = sizedFor(requests);
    notes.add(
        "Without --nodes, there are enough nodes for the trace's own peak, each with "
            + nodes.get(0).size()
            + ".");
    return nodes;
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

  /** Equal nodes that each fit any request, and together have what the trace holds at its peak. */
  private static List<Node> sizedFor(List<Request> requests) {
    Size largest = new Size(1, 1, 0);
    TreeMap<Long, Size> changes = new TreeMap<>();
    for (Request request : requests) {
      largest = largest.max(request.size());
      changes.merge(request.arrivalMillis(), request.size(), Size::plus);
      changes.merge(
          request.arrivalMillis() + request.runMillis(),
          Size.ZERO.minus(request.size()),
          Size::plus);
    }
    Size held = Size.ZERO;
    Size peak = Size.ZERO;
    for (Size change : changes.values()) {
      held = held.plus(change);
      peak = peak.max(held);
    }
    long count = 1;
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      long each = Math.max(1, largest.get(resource));
      count = Math.max(count, (peak.get(resource) + each - 1) / each);
    }
    List<Node> nodes = new ArrayList<>();
    for (int i = 1; i <= Math.min(count, AlibabaFormat.MAX_NODES); i++) {
      nodes.add(new Node("node-" + i, largest, ""));
    }
    return nodes;
  }
}
