package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The node lists of Hadoop's Scheduler Load Simulator, and Rumen's topology files. */
final class SlsNodes {
  /** What that simulator gives a node by default. */
  static final Size SIZE = new Size(10_240, 10, 0);

  private final Map<String, Node> nodes = new LinkedHashMap<>();
  private final Set<String> unread = new HashSet<>();
  private int nameless;
  private int unsized;
  private int withSeveralLabels;

  private SlsNodes() {}

  static List<Node> read(JsonFile json, List<String> notes) {
    SlsNodes list = new SlsNodes();
    json.forEach(list::readTop);
    if (list.nodes.isEmpty()) {
      throw new ReplayException(json.file() + " has no nodes");
    }
    list.note(notes);
    return List.copyOf(list.nodes.values());
  }

  /** The hosts that a trace's containers ran on. */
  static Cluster namedBy(List<Job> jobs) {
    List<Node> hosts =
        jobs.stream()
            .flatMap(job -> job.tasks().stream())
            .map(tasks -> tasks.need().host())
            .filter(host -> !host.isEmpty())
            .distinct()
            .sorted()
            .limit(Node.LIMIT)
            .map(host -> Node.at(host, SIZE))
            .toList();
    return hosts.isEmpty()
        ? new Cluster(Cluster.equalNodes(1, 1, SIZE), "there is one node, of " + SIZE, false)
        : new Cluster(
            hosts, "the nodes are the hosts that the trace names, each with " + SIZE, false);
  }

  static Cluster counted(long count, long perRack) {
    return new Cluster(
        Cluster.equalNodes(count, perRack, SIZE),
        "there are as many nodes as the trace says, each with " + SIZE,
        false);
  }

  private void readTop(JsonRecord top) {
    if (top.has("nodes")) {
      readRack(top.text("rack"), top.records("nodes"), "node");
    } else if (top.has("children")) {
      top.records("children")
          .forEach(rack -> readRack(rack.text("name"), rack.records("children"), "name"));
    } else {
      throw top.error("this is not a node list: each object needs a rack and its nodes");
    }
  }

  private void readRack(String rack, List<JsonRecord> entries, String nameKey) {
    for (JsonRecord entry : entries) {
      String name = entry.text(nameKey);
      if (name.isEmpty()) {
        nameless++;
        continue;
      }
      String memory = entry.spelling("memory-mb", "memory");
      unsized += entry.has(memory) && entry.has("vcores") ? 0 : 1;
      Size size =
          new Size(
              entry.whole(memory, 0, Trace.MAX_AMOUNT, SIZE.memoryMb()),
              entry.whole("vcores", 0, Trace.MAX_AMOUNT, SIZE.vcores()),
              entry.whole(Setup.GPU, 0, Trace.MAX_AMOUNT, 0));
      String[] labels = entry.text("labels").split(",", 2);
      withSeveralLabels += labels.length - 1;
      Node node = Node.at(rack + "/" + name, size).labelled(labels[0]);
      if (nodes.put(node.path(), node) != null) {
        throw entry.error("the node " + Printable.quote(node.path()) + " is listed twice");
      }
      if (nodes.size() > Node.LIMIT) {
        throw entry.error(Node.TOO_MANY);
      }
      unread.addAll(entry.unread());
    }
  }

  private void note(List<String> notes) {
    if (nameless > 0) {
      notes.add("Left out, for lack of a name: " + Words.count(nameless, "node") + ".");
    }
    if (unsized > 0) {
      notes.add(
          Words.format(
              "Where a node has no size, it is %s (%s).", SIZE, Words.count(unsized, "node")));
    }
    if (withSeveralLabels > 0) {
      notes.add(
          "A node can have one label, so it takes the first of several ("
              + Words.count(withSeveralLabels, "node")
              + ").");
    }
    JsonRecord.noteUnread(unread, "node list", notes);
  }
}
