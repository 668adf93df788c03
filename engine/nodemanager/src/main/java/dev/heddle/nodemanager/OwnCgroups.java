package dev.heddle.nodemanager;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The folders of the cgroups that this process is in. */
final class OwnCgroups {
  /** In place of a controller's name: version 2's one hierarchy. */
  static final String UNIFIED = "";

  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");
  private static final Pattern QUOTA = Pattern.compile("([0-9]{1,18}) ([1-9][0-9]{0,17})");

  private final Map<String, Path> folders = new HashMap<>();

  /** From the lines of {@code /proc/self/cgroup} and {@code /proc/self/mountinfo}. */
  OwnCgroups(List<String> memberships, List<String> mounts) {
    Map<String, String> paths = new HashMap<>();
    for (String line : memberships) {
      String[] parts = line.split(":", 3);
      for (String controller : parts[1].split(",", -1)) {
        paths.put(controller, parts[2]);
      }
    }
    for (String line : mounts) {
      int dash = line.indexOf(" - cgroup");
      if (dash < 0) {
        continue;
      }
      String[] where = line.split(" ", 6);
      String[] what = line.substring(dash + " - ".length()).split(" ", -1);
      Path root = Path.of(unescape(where[3]));
      for (String controller : (what[0].equals("cgroup2") ? UNIFIED : what[2]).split(",", -1)) {
        String own = paths.get(controller);
        if (own != null && !own.contains("/..") && Path.of(own).startsWith(root)) {
          folders.put(
              controller, Path.of(unescape(where[4])).resolve(root.relativize(Path.of(own))));
        }
      }
    }
  }

  static OwnCgroups read() {
    try {
      return new OwnCgroups(
          Files.readAllLines(Path.of("/proc/self/cgroup"), StandardCharsets.ISO_8859_1),
          Files.readAllLines(Path.of("/proc/self/mountinfo"), StandardCharsets.ISO_8859_1));
    } catch (IOException | IllegalArgumentException e) {
      return new OwnCgroups(List.of(), List.of());
    }
  }

  @Nullable Path folder(String controller) {
    return folders.get(controller);
  }

  /** The tightest limit in bytes, of these cgroups and those above them. */
  long memoryLimit() {
    long limit = Long.MAX_VALUE;
    Path memory = folder("memory");
    if (memory != null) {
      limit = Cgroup.number(memory.resolve("memory.stat"), "hierarchical_memory_limit ", limit);
    }
    for (Path folder : unifiedAncestry()) {
      limit = Math.min(limit, Cgroup.number(folder.resolve("memory.max"), "", limit));
    }
    return limit;
  }

  /** Version 2's tightest quota, rounded up. Java 17 sees none that is set above its own cgroup. */
  long processorLimit() {
    long limit = Long.MAX_VALUE;
    for (Path folder : unifiedAncestry()) {
      try {
        Matcher quota = QUOTA.matcher(Files.readString(folder.resolve("cpu.max")).strip());
        if (quota.matches()) {
          long period = Long.parseLong(quota.group(2));
          limit = Math.min(limit, (Long.parseLong(quota.group(1)) + period - 1) / period);
        }
      } catch (IOException e) {
        // It has no CPU controller.
      }
    }
    return limit;
  }

  private List<Path> unifiedAncestry() {
    List<Path> ancestry = new ArrayList<>();
    for (Path folder = folder(UNIFIED);
        folder != null && Files.exists(folder.resolve(Cgroup.PROCESSES));
        folder = folder.getParent()) {
      ancestry.add(folder);
    }
    return ancestry;
  }

  private static String unescape(String field) {
    return ESCAPE
        .matcher(field)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
