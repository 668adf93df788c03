package dev.heddle.mapreduce;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.JobSettings;
import dev.heddle.config.Setting;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Splitter;
import dev.heddle.mapreduce.job.JavaOptions;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.mapreduce.programs.TeraRows;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.spi.PluginSettings;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a user's request and settings into a job, or refuses it before anything is submitted. */
public final class JobPlanner {
  public static final int MOST_AT_ONCE = 1_000;

  private static final int MOST_REDUCERS = 10_000;
  private static final long SMALLEST_SPLIT = 8 << 20;
  private static final long USUAL_SPLIT = 128 << 20;
  private static final int USUAL_TASK_MB = 1024;
  private static final int SMALLEST_HEAP_MB = 48;
  private static final List<String> FILE_SYSTEM_PREFIXES =
      List.of("fs.", "dfs.", "ipc.", "io.", "hadoop.");

  private final Config config;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final JobFiles files;
  private final Set<String> honoured = new HashSet<>();

  /**
   * What the user has asked for.
   *
   * @param output null for a job that writes none
   */
  public record Request(
      String program,
      Map<String, String> arguments,
      List<Location> inputs,
      @Nullable Location output) {
    public boolean usesHdfs() {
      return inputs.stream().anyMatch(input -> !input.isLocal())
          || (output != null && !output.isLocal());
    }
  }

  public JobPlanner(Config config) {
    this.config = config;
    // Through a copy, since reading a key makes it count as honoured.
    PluginSettings all = config.with(Map.of()).forPlugins();
    for (String key : all.keys("")) {
      try {
        all.getUntrimmed(key).ifPresent(value -> settings.put(key, value));
      } catch (ConfigException e) {
        // Its variables cannot be expanded. If Heddle needs the value, that is reported.
      }
    }
    files = new JobFiles(settings);
  }

  public JobFiles files() {
    return files;
  }

  /** The keys that the plan has taken into account. */
  public Set<String> honoured() {
    return honoured;
  }

  public <T> T get(Setting<T> setting) {
    honoured.add(setting.key());
    return config.get(setting);
  }

  /** Lists the input, and checks that the output can be made. */
  public List<InputFile> survey(Request request) {
    Location output = request.output();
    if (request.usesHdfs()) {
      settings.keySet().stream()
          .filter(key -> FILE_SYSTEM_PREFIXES.stream().anyMatch(key::startsWith))
          .forEach(honoured::add);
    }
    List<InputFile> inputs;
    try {
      inputs = InputFile.list(request.inputs(), files);
    } catch (IOException e) {
      boolean mayMeanHdfs =
          e instanceof NoSuchFileException
              && request.inputs().get(0).isLocal()
              && settings.getOrDefault("fs.defaultFS", "").strip().startsWith("hdfs:");
      throw JobException.refusal(
          "cannot read the input: "
              + JobFiles.describe(e)
              + (mayMeanHdfs ? "; for a path on HDFS, write hdfs:///PATH" : ""));
    }
    try {
      if (output != null && files.of(output).find(output.path()).isPresent()) {
        throw JobException.refusal(
            "the output " + output + " exists already; remove it, or name another");
      }
    } catch (IOException e) {
      throw JobException.refusal("cannot write the output: " + JobFiles.describe(e));
    }
    return inputs;
  }

  /**
   * Makes the job.
   *
   * @param cores the cluster's vcores: more workers than that would only get in each other's way
   */
  public JobSpec plan(Request request, List<InputFile> inputs, ApplicationId id, long cores) {
    Program program = Program.named(request.program());
    long bytes = InputFile.totalLength(inputs);
    Phase maps = phase(JobSettings.MAPS, cores);
    int reducers = reducers(program, request, bytes, cores);
    Phase reduces = reducers == 0 ? maps : phase(JobSettings.REDUCES, cores);
    long splitBytes =
        request.inputs().isEmpty()
            ? 0
            : get(JobSettings.SPLIT_BYTES).orElse(splitBytes(bytes, maps));
    Work work =
        new Work(
            request.program(),
            request.arguments(),
            request.inputs(),
            request.output(),
            splitBytes,
            reducers);
    if (request.inputs().isEmpty()) {
      work = work.withArgument("maps", Long.toString(generatingMaps(work, maps)));
    }
    try {
      work = program.prepare(work, inputs, files);
    } catch (IOException e) {
      throw JobException.refusal("cannot read the input: " + JobFiles.describe(e));
    }
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    return new JobSpec(
        id.toString(),
        work,
        maps,
        reduces,
        reducers == 0 ? "" : get(JobSettings.COLLECTOR),
        reducers == 0 ? "" : get(JobSettings.SHUFFLE),
        reducers == 0 ? 0 : sortMb(maps),
        get(JobSettings.TASK_TIMEOUT).toMillis(),
        settings,
        HexFormat.of().formatHex(secret));
  }

  /** The master mostly waits, so it asks for no core. */
  public Phase master() {
    int memoryMb = get(JobSettings.MASTER_MB);
    List<String> options = javaOptions(JobSettings.MASTER_OPTIONS, JobSettings.MASTER_MB, memoryMb);
    return new Phase(memoryMb, 0, options, get(JobSettings.MASTER_ATTEMPTS).orElse(0), 1);
  }

  private Phase phase(JobSettings.PhaseKeys keys, long cores) {
    int memoryMb = get(keys.memoryMb()).orElse(USUAL_TASK_MB);
    int vcores = get(keys.vcores());
    Setting<String> options =
        config.isSet(keys.javaOptions()) ? keys.javaOptions() : JobSettings.TASK_OPTIONS;
    int limit = get(keys.runningLimit());
    long atOnce = limit > 0 ? limit : Math.max(1, cores / Math.max(1, vcores));
    return new Phase(
        memoryMb,
        vcores,
        javaOptions(options, keys.memoryMb(), memoryMb),
        get(keys.attempts()),
        (int) Math.min(MOST_AT_ONCE, atOnce));
  }

  private List<String> javaOptions(Setting<String> setting, Setting<?> size, int memoryMb) {
    List<String> options;
    try {
      options = JavaOptions.split(get(setting));
    } catch (IllegalArgumentException e) {
      throw config.invalid(setting.key(), String.valueOf(e.getMessage()));
    }
    long heapMb = JavaOptions.heapMb(options, memoryMb);
    long usual = JavaOptions.heapMb(List.of(), memoryMb);
    if (heapMb > memoryMb) {
      throw config.invalid(
          setting.key(),
          "a heap of %d MB does not fit its container's %d MB; use -Xmx%dm, or raise %s"
              .formatted(heapMb, memoryMb, usual, size));
    }
    if (heapMb < SMALLEST_HEAP_MB) {
      throw config.invalid(
          heapMb == usual ? size.key() : setting.key(),
          "that leaves a heap of %d MB, and the least is %d".formatted(heapMb, SMALLEST_HEAP_MB));
    }
    return options;
  }

  private int sortMb(Phase maps) {
    int sortMb = get(JobSettings.SORT_MB).orElse(0);
    long heapMb = JavaOptions.heapMb(maps.javaOptions(), maps.memoryMb());
    // The rest may be held by the shuffle of a reducer that ran in the same worker.
    if (sortMb > heapMb * 3 / 5) {
      throw config.invalid(
          JobSettings.SORT_MB.key(),
          "%d MB is over three fifths of a map's heap of %d MB; lower it, or raise %s"
              .formatted(sortMb, heapMb, JobSettings.MAPS.memoryMb()));
    }
    return sortMb;
  }

  private int reducers(Program program, Request request, long bytes, long cores) {
    if (program.reducers() == Program.Reducers.NEVER) {
      return 0;
    }
    long usual = Math.min(divideUp(bytes, USUAL_SPLIT), Math.min(MOST_REDUCERS, 4 * cores));
    int reducers = get(JobSettings.REDUCERS).orElse((int) Math.max(1, usual));
    if (reducers > MOST_REDUCERS) {
      throw config.invalid(
          JobSettings.REDUCERS.key(), reducers + " is above the limit of " + MOST_REDUCERS);
    }
    if (reducers == 0 && program.reducers() == Program.Reducers.ALWAYS) {
      throw config.invalid(JobSettings.REDUCERS.key(), request.program() + " needs at least 1");
    }
    return reducers;
  }

  private long generatingMaps(Work work, Phase maps) {
    long bytes = Long.parseLong(work.argument("rows")) * TeraRows.ROW_BYTES;
    long count =
        get(JobSettings.MAP_COUNT)
            .orElse((int) Math.max(1, divideUp(bytes, splitBytes(bytes, maps))));
    if (count > Splitter.MOST_SPLITS) {
      throw config.invalid(
          JobSettings.MAP_COUNT.key(), count + " is above the limit of " + Splitter.MOST_SPLITS);
    }
    return count;
  }

  /** Enough splits to keep every worker busy, unless starting one would cost more than it saves. */
  private static long splitBytes(long bytes, Phase maps) {
    long share = Math.max(SMALLEST_SPLIT, divideUp(bytes, maps.mostAtOnce()));
    long fewest = divideUp(bytes, USUAL_SPLIT * (Splitter.MOST_SPLITS / 2));
    return Math.min(share, USUAL_SPLIT * Math.max(1, fewest));
  }

  private static long divideUp(long amount, long unit) {
    return -Math.floorDiv(-amount, unit);
  }
}
