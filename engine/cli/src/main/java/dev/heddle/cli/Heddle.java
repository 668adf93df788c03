package dev.heddle.cli;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
    name = "heddle",
    description = "Runs work in containers across a cluster.",
    versionProvider = Version.class,
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "%nExample:%n  heddle run -n 4 -- sh -c 'echo $HEDDLE_TASK_INDEX'",
      "%nExit status: 0 success, 1 the work failed, 2 the command or its input was wrong."
    })
public final class Heddle {
  @Option(
      names = "--conf",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description =
          "The folder of *-site.xml files. Default: $YARN_CONF_DIR, then $HADOOP_CONF_DIR.")
  @Nullable Path conf;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  final Console console = new Console();
  final Teardown teardown = new Teardown(console);

  private Heddle() {}

  public static void main(String[] args) {
    // Loading these by reflection is a good part of picocli's start-up, and none is used.
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    Heddle heddle = new Heddle();
    Runtime.getRuntime().addShutdownHook(new Thread(heddle.teardown::onSignal, "heddle-teardown"));
    int status = heddle.commandLine(args).execute(args);
    heddle.teardown.close();
    System.exit(status);
  }

  private CommandLine commandLine(String[] args) {
    Map<String, Class<?>> commands = new LinkedHashMap<>();
    commands.put("run", RunCommand.class);
    commands.put("mr", MapReduceCommand.class);
    commands.put("app", AppCommand.class);
    commands.put("queue", QueueCommand.class);
    commands.put("node", NodeCommand.class);
    commands.put("token", TokenCommand.class);
    commands.put("key", KeyCommand.class);
    commands.put("dev", DevCommand.class);
    commands.put("rm", DaemonCommand.ResourceManagerCommand.class);
    commands.put("nm", DaemonCommand.NodeManagerCommand.class);
    commands.put("relay", DaemonCommand.RelayCommand.class);
    commands.put("config", ConfigCommand.class);
    commands.put("replay", ReplayCommand.class);
    commands.put("doctor", DoctorCommand.class);
    commands.put("plugins", PluginsCommand.class);
    commands.put(CompletionCommand.NAME, CompletionCommand.class);
    CommandLine line = new CommandLine(this);
    // Reading a command's annotations takes time, so only the one that is named is added.
    boolean named =
        args.length > 0 && commands.containsKey(args[0]) && !args[0].equals(CompletionCommand.NAME);
    for (Map.Entry<String, Class<?>> command : commands.entrySet()) {
      if (!named || command.getKey().equals(args[0])) {
        line.addSubcommand(command.getKey(), command.getValue());
      }
    }
    CommandLine run = line.getSubcommands().get("run");
    if (run != null) {
      run.setStopAtPositional(true);
    }
    ErrorReporter errors = new ErrorReporter(console, teardown);
    return line.setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setInterpolateVariables(false)
        .setParameterExceptionHandler(errors)
        .setExecutionExceptionHandler(errors);
  }
}
