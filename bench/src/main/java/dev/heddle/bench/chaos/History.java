package dev.heddle.bench.chaos;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** What the tasks themselves wrote down, apart from anything that Heddle says of them. */
record History(int starts, int doubleStarts, int overcommits) {
  /**
   * A task. It notes its start, then takes one of its node's places by a lock, which the kernel
   * frees when the task dies. Its arguments are the file, the number of places and its seconds.
   */
  static final String TASK =
      """
      echo "start $CONTAINER_ID" >>"$0"
      for place in $(seq $1); do
        exec 9>>"$0.$NM_HOST.$place"
        flock -n 9 && { sleep $2; exit; }
      done
      echo "overcommit $CONTAINER_ID" >>"$0"
      """;

  static History read(Path file) throws IOException {
    List<String> lines = Files.readAllLines(file);
    List<String> starts = lines.stream().filter(line -> line.startsWith("start ")).toList();
    int overcommits = (int) lines.stream().filter(line -> line.startsWith("overcommit ")).count();
    return new History(starts.size(), starts.size() - Set.copyOf(starts).size(), overcommits);
  }

  /** The processes, in this namespace, that are or were part of a container. */
  static List<ProcessHandle> containerProcesses() {
    return ProcessHandle.allProcesses()
        .filter(process -> variables(process).contains("CONTAINER_ID="))
        .toList();
  }

  static String variables(ProcessHandle process) {
    try {
      return Files.readString(
          Path.of("/proc/" + process.pid() + "/environ"), StandardCharsets.ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }
}
