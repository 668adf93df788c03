package dev.heddle.nodemanager;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A version 2 cgroup that was handed to the NodeManager, by systemd or a container runtime. The
 * kernel gives controllers only to the children of a cgroup that has no processes, so the
 * NodeManager steps into a leaf, and containers' groups are that leaf's siblings.
 */
record Delegation(Path tree) {
  static final String LEAF = "heddle-nodemanager";

  private static final String ENABLED = "cgroup.subtree_control";
  private static final List<String> WANTED = List.of("memory", "cpu");

  /** A NodeManager that starts in the leaf, as a restarted one must, has the same tree. */
  static Delegation around(Path own) {
    Path parent = own.getParent();
    return new Delegation(parent != null && own.endsWith(LEAF) ? parent : own);
  }

  /** Has groups made in the tree limit memory and CPU. Returns why they cannot, or nothing. */
  String claim(long pid) {
    try {
      List<String> offered = words("cgroup.controllers");
      List<String> enabled = words(ENABLED);
      List<String> missing =
          WANTED.stream().filter(offered::contains).filter(c -> !enabled.contains(c)).toList();
      // The root, which alone has no type, is the whole machine's to arrange.
      if (!offered.contains("memory")
          || missing.isEmpty()
          || !Files.exists(tree.resolve("cgroup.type"))) {
        return "";
      }
      if (!Files.isWritable(tree) || !Files.isWritable(tree.resolve(ENABLED))) {
        return "the cgroup " + tree + " is not delegated to the NodeManager";
      }
      return enable(missing, pid);
    } catch (IOException e) {
      return "the cgroup " + tree + " cannot be divided: " + FileTrees.reason(e);
    }
  }

  /** Moves no process but {@code pid}, and puts that one back if the kernel refuses. */
  String enable(List<String> controllers, long pid) throws IOException {
    String self = Long.toString(pid);
    List<String> members = words(Cgroup.PROCESSES);
    if (!members.stream().allMatch(self::equals)) {
      return "the NodeManager shares the cgroup " + tree + " with other processes";
    }
    Path leaf = tree.resolve(LEAF);
    boolean moved = false;
    try {
      if (!members.isEmpty()) {
        write(Files.createDirectories(leaf).resolve(Cgroup.PROCESSES), self);
        moved = true;
      }
      write(
          tree.resolve(ENABLED),
          controllers.stream().map(name -> "+" + name).collect(Collectors.joining(" ")));
      return "";
    } catch (IOException e) {
      if (moved) {
        write(tree.resolve(Cgroup.PROCESSES), self);
      }
      // The kernel keeps a leaf that anyone is in.
      leaf.toFile().delete();
      throw e;
    }
  }

  private List<String> words(String control) throws IOException {
    String text = Files.readString(tree.resolve(control)).strip();
    return text.isEmpty() ? List.of() : List.of(text.split("\\s+", -1));
  }

  private static void write(Path control, String value) throws IOException {
    Files.writeString(
        control, value, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
  }
}
