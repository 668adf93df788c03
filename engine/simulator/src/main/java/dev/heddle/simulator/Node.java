package dev.heddle.simulator;

import java.util.Locale;

/**
 * A simulated machine. Its rack, GPU model and label are empty if it has none, or they are unknown.
 *
 * @param rack without a leading slash
 * @param shared whether its label's idle nodes are lent to work that has no label
 */
record Node(String name, String rack, Size size, String gpuModel, String label, boolean shared) {
  static final int LIMIT = 200_000;
  static final String TOO_MANY =
      String.format(Locale.ROOT, "too many nodes: the limit is %,d", LIMIT);

  static Node plain(String name, String rack, Size size) {
    return new Node(name, rack, size, "", "", false);
  }

  /** Reads {@code /rack/name}, or a bare name. */
  static Node at(String path, Size size) {
    int slash = path.lastIndexOf('/');
    String rack = path.substring(0, Math.max(0, slash));
    return plain(path.substring(slash + 1), rack.startsWith("/") ? rack.substring(1) : rack, size);
  }

  Node named(String newName) {
    return new Node(newName, rack, size, gpuModel, label, shared);
  }

  Node sized(Size newSize) {
    return new Node(name, rack, newSize, gpuModel, label, shared);
  }

  /** Takes a label as Hadoop writes it, such as {@code ssd(exclusive=false)}. */
  Node labelled(String text) {
    int bracket = text.indexOf('(');
    String newLabel = (bracket < 0 ? text : text.substring(0, bracket)).strip();
    boolean lends = text.replace(" ", "").toLowerCase(Locale.ROOT).contains("(exclusive=false)");
    return new Node(name, rack, size, gpuModel, newLabel, lends);
  }

  String path() {
    return "/" + rack + "/" + name;
  }
}
