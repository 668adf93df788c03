package dev.heddle.simulator;

import java.nio.file.Path;

/** Opens the trace formats to the fuzzer. */
public final class TraceParser {
  private TraceParser() {}

  public static void read(Path file) {
    try {
      Trace.read(file);
    } catch (ReplayException refusal) {
      // As it should be.
    }
  }
}
