package dev.heddle.simulator;

import java.nio.file.Path;
import java.util.List;

/**
 * A workload, whatever format it came in.
 *
 * @param notes what the reader assumed or left out, for the user
 */
record Trace(List<Request> requests, List<String> notes) {
  /** The one place that knows the formats. */
  static Trace read(Path file) {
    return AlibabaFormat.readPods(file);
  }
}
