package dev.heddle.simulator;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A workload, whatever format it came in.
 *
 * @param cluster the nodes to use if none are given
 * @param notes what the reader assumed or left out, for the user
 */
record Trace(Format format, List<Job> jobs, Cluster cluster, List<String> notes) {
  /** Of a container whose trace gives none: the default of MapReduce, and of Hadoop's simulator. */
  static final Size TASK = new Size(1024, 1, 0);

  static final long MAX_AMOUNT = 1_000_000_000;

  /** Leaves room for seconds since 1970, and refuses milliseconds since then. */
  static final long MAX_SECONDS = 5_000_000_000L;

  enum Format {
    ALIBABA("Alibaba", false),
    SWIM("SWIM", false),
    /** Its queues are numbers, which no configuration would know. */
    SWF("SWF", false),
    SLS("SLS", true),
    RUMEN("Rumen", true),
    SYNTHETIC("SLS synthetic", true);

    final String title;
    final boolean hasQueueNames;

    Format(String title, boolean hasQueueNames) {
      this.title = title;
      this.hasQueueNames = hasQueueNames;
    }
  }

  /** The one place that knows the formats. It goes by the content, whatever the file is called. */
  static Trace read(Path file) {
    String text = TextFile.read(file);
    if (JsonFile.isJson(text)) {
      JsonFile json = new JsonFile(file, text);
      JsonRecord first = json.first();
      if (first.has("workloads")) {
        return SyntheticFormat.read(json);
      }
      return first.has("mapTasks") || first.has("jobID")
          ? RumenFormat.read(json)
          : SlsFormat.read(json);
    }
    if (AlibabaFormat.hasHeader(text)) {
      return AlibabaFormat.readPods(file, text);
    }
    Optional<BareRows> rows = BareRows.find(file, text);
    if (rows.isEmpty()) {
      throw new ReplayException(
          file
              + ":1: this is not a trace: expected Alibaba's pod list (CSV with name, cpu_milli and"
              + " memory_mib), SWIM (rows of 6 cells), SWF (rows of 18 numbers), or the JSON of SLS"
              + " or Rumen");
    }
    return rows.get().width() > 2 * SwimFormat.COLUMNS.size()
        ? SwfFormat.read(rows.get(), text)
        : SwimFormat.read(rows.get());
  }

  boolean namesQueues() {
    return format.hasQueueNames && jobs.stream().anyMatch(job -> !job.queue().isEmpty());
  }
}
