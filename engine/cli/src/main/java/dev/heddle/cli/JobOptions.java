package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.client.run.Job;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.Resource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of {@code heddle run} that say what to run. */
final class JobOptions {
  @Option(
      names = {"-n", "--tasks"},
      paramLabel = "N",
      description = "How many times to run it. More than fit run in waves. Default: 1.")
  int tasks = 1;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = MemorySize.class,
      description = "For each task, as 512m or 2g. Default: 512m.")
  long memoryMb = 512;

  @Option(names = "--vcores", paramLabel = "N", description = "For each task. Default: 1.")
  int vcores = 1;

  @Option(
      names = "--resource",
      paramLabel = "NAME=N",
      description = "Another resource for each task, as in yarn.io/gpu=1.")
  List<String> resources = new ArrayList<>();

  @Option(
      names = "--gang",
      description =
          "Start all the tasks together or none, and stop or retry them all if one fails.")
  boolean gang;

  @Option(
      names = "--gang-timeout",
      paramLabel = "SECONDS",
      description = "Fail if the gang has no room by then. Default: no limit.")
  @Nullable Integer gangTimeout;

  @Mixin FileOptions files = new FileOptions();

  @Option(
      names = "--service",
      paramLabel = "NAME[=DATA]",
      description = "An auxiliary service that the tasks need, and what to tell it.")
  List<String> services = new ArrayList<>();

  @Mixin VariableOptions variables = new VariableOptions();

  @Option(
      names = "--retries",
      paramLabel = "N",
      description =
          "Run a failed task again, up to N times. Above 0, also rerun tasks whose node is lost.")
  int retries;

  @Parameters(hidden = true)
  List<String> command = new ArrayList<>();

  /** The courier gets a file of this machine's to the nodes. */
  Job job(Function<Path, LocalResource> courier) {
    if (command.isEmpty() || command.get(0).isEmpty()) {
      throw Failure.badInput(
          "there is no command to run; give it after --, as in: heddle run -- date");
    }
    if (tasks < 1 || tasks > Job.MOST_TASKS) {
      throw Failure.badInput("-n must be from 1 to " + Job.MOST_TASKS + ", not " + tasks);
    }
    requireNotNegative("--vcores", vcores);
    requireNotNegative("--retries", retries);
    if (gangTimeout != null && (!gang || gangTimeout < 1)) {
      throw Failure.badInput(
          gang
              ? "--gang-timeout must be 1 or more, not " + gangTimeout
              : "--gang-timeout needs --gang");
    }
    command.forEach(JobOptions::requireText);
    try {
      LaunchContext.Builder launch = LaunchContext.builder().command(command);
      launch.environment(variables.values());
      addServices(launch);
      files.addTo(launch, courier);
      return new Job(
          tasks, retries, size(), launch.build(), gang, gangTimeout == null ? 0 : gangTimeout);
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
  }

  private Resource size() {
    Resource size = Resource.of(memoryMb, vcores);
    for (String resource : resources) {
      int equals = resource.lastIndexOf('=');
      String amount = resource.substring(equals + 1).strip();
      if (equals < 1 || !amount.matches("[0-9]{1,15}")) {
        throw Failure.badInput(
            "--resource "
                + resource
                + " is not a name and a whole number; give it as in yarn.io/gpu=1");
      }
      size = size.with(resource.substring(0, equals).strip(), Long.parseLong(amount));
    }
    return size;
  }

  private void addServices(LaunchContext.Builder launch) {
    for (String service : services) {
      String[] parts = service.split("=", 2);
      launch.serviceData(parts[0], parts.length == 1 ? new byte[0] : parts[1].getBytes(UTF_8));
    }
  }

  /**
   * The JVM has already replaced any bytes that it could not decode, so they cannot be passed on.
   */
  static String requireText(String argument) {
    if (argument.indexOf('\ufffd') >= 0) {
      throw Failure.badInput(
          "an argument has bytes that are not text in this locale; use a UTF-8 locale, or pass them"
              + " in a --file");
    }
    return argument;
  }

  private static void requireNotNegative(String option, int value) {
    if (value < 0) {
      throw Failure.badInput(option + " must be 0 or more, not " + value);
    }
  }
}
