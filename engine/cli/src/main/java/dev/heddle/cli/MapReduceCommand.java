package dev.heddle.cli;

import dev.heddle.mapreduce.JobPlanner.Request;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Runs a MapReduce job.",
      "Input and output are on a path that all nodes share, or at an hdfs:// URL. With no cluster"
          + " configured, one is started for this job. Ctrl-C kills the application."
    },
    synopsisSubcommandLabel = "JOB",
    footer = "%nExample:%n  heddle mr wordcount docs counts",
    subcommands = {
      MapReduceCommand.WordCount.class,
      MapReduceCommand.Streaming.class,
      MapReduceCommand.TeraGen.class,
      MapReduceCommand.TeraSort.class,
      MapReduceCommand.TeraValidate.class
    })
final class MapReduceCommand {
  private MapReduceCommand() {}

  private static Location location(String text) {
    try {
      return Location.parse(text);
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(String.valueOf(e.getMessage()));
    }
  }

  /** A job that reads some paths and writes the last. */
  abstract static class FromFiles extends MapReduceJob {
    @Parameters(
        arity = "1..*",
        paramLabel = "IN... OUT",
        hideParamSyntax = true,
        description = "The files or folders to read, and then the folder to make.")
    List<String> paths = new ArrayList<>();

    final Request request(String program, Map<String, String> arguments) {
      if (paths.size() < 2) {
        throw Failure.badInput(
            "name the input and then the output: heddle mr " + program + " IN OUT");
      }
      List<Location> places = paths.stream().map(MapReduceCommand::location).toList();
      int last = places.size() - 1;
      return new Request(program, arguments, places.subList(0, last), places.get(last));
    }
  }

  @Command(
      name = "wordcount",
      description = "Counts the words of some text.",
      footer = "%nExample:%n  heddle mr wordcount docs counts")
  static final class WordCount extends FromFiles {
    @Override
    Request request() {
      return request("wordcount", Map.of());
    }
  }

  @Command(
      name = "stream",
      description = {
        "Runs your own programs as mapper and reducer.",
        "Each reads lines on stdin and writes lines on stdout. A line's key ends at its first tab,"
            + " and a reducer gets its lines sorted by key. Their working folder is on their PATH."
      },
      footer =
          "%nExample:%n  heddle mr stream --mapper 'cut -d, -f1' --reducer 'uniq -c' sales totals")
  static final class Streaming extends FromFiles {
    @Option(
        names = "--mapper",
        required = true,
        paramLabel = "CMD",
        description = "A command for sh.")
    String mapper = "";

    @Option(
        names = "--reducer",
        paramLabel = "CMD",
        description = "Default: the sorted lines are the output.")
    String reducer = "";

    @Mixin FileOptions files = new FileOptions();

    @Mixin VariableOptions variables = new VariableOptions();

    @Override
    Request request() {
      if (mapper.isBlank()) {
        throw Failure.badInput("--mapper is empty; 'cat' passes lines on as they are");
      }
      Map<String, String> arguments =
          new HashMap<>(
              Map.of(
                  "mapper",
                  JobOptions.requireText(mapper),
                  "reducer",
                  JobOptions.requireText(reducer.strip())));
      variables.values().forEach((name, value) -> arguments.put("env." + name, value));
      return request("stream", arguments);
    }

    @Override
    void addFiles(LaunchContext.Builder supplies, Function<Path, LocalResource> courier) {
      files.addTo(supplies, courier);
    }
  }

  @Command(
      name = "teragen",
      description = "Writes rows of 100 bytes with random keys.",
      footer = "%nExample:%n  heddle mr teragen 10000000 rows")
  static final class TeraGen extends MapReduceJob {
    private static final long MOST_ROWS = 1_000_000_000_000L;

    @Parameters(index = "0", paramLabel = "ROWS", description = "How many.")
    long rows;

    @Parameters(index = "1", paramLabel = "OUT", description = "The folder to make.")
    String output = "";

    @Override
    Request request() {
      if (rows < 0 || rows > MOST_ROWS) {
        throw Failure.badInput("ROWS must be from 0 to " + MOST_ROWS + ", not " + rows);
      }
      return new Request(
          "teragen", Map.of("rows", Long.toString(rows)), List.of(), location(output));
    }
  }

  @Command(
      name = "terasort",
      description = "Sorts teragen's rows.",
      footer = "%nExample:%n  heddle mr terasort rows sorted")
  static final class TeraSort extends FromFiles {
    @Override
    Request request() {
      return request("terasort", Map.of());
    }
  }

  @Command(
      name = "teravalidate",
      description =
          "Fails unless the rows are sorted. Its CHECKSUM equals teragen's if they are the same rows.",
      footer = "%nExample:%n  heddle mr teravalidate sorted")
  static final class TeraValidate extends MapReduceJob {
    @Parameters(paramLabel = "DIR", description = "The output of terasort.")
    String folder = "";

    @Override
    Request request() {
      return new Request("teravalidate", Map.of(), List.of(location(folder)), null);
    }
  }
}
