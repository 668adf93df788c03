package dev.heddle.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.OperatingSystemMXBean;
import dev.heddle.config.ConfigCheck;
import dev.heddle.config.MemoryAdvice;
import dev.heddle.protocol.internal.JsonObject;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Checks a configuration, or suggests one.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle config check /etc/hadoop/conf",
    subcommands = {ConfigCommand.Check.class, ConfigCommand.Suggest.class})
final class ConfigCommand {
  @Command(
      name = "check",
      description = "Shows a folder's queues, errors, warnings and ignored keys. Starts nothing.",
      footer = "%nExample:%n  heddle config check /etc/hadoop/conf --json")
  static final class Check extends Subcommand.WithJson {
    @Parameters(paramLabel = "DIR", arity = "0..1", description = "Default: as for --conf.")
    @Nullable Path named;

    @Override
    void run() {
      Path folder = named != null ? named : confFolder();
      if (folder == null) {
        throw Failure.badInput("name the folder to check: heddle config check DIR");
      }
      ConfigCheck check = ConfigCheck.of(folder, Map.of());
      int errors = check.errors().size();
      if (json) {
        console().out.line(toJson(check).toPrettyString());
      } else if (Files.isDirectory(folder)) {
        console().out.print(toText(check));
      }
      if (errors > 0) {
        String more = errors == 1 ? "" : " (and " + count(errors - 1, "more error") + ")";
        throw Failure.badInput(check.errors().get(0) + more);
      }
    }

    private static ObjectNode toJson(ConfigCheck check) {
      ObjectNode document = JsonNodeFactory.instance.objectNode();
      ArrayNode queues = document.put("scheduler", check.scheduler()).putArray("queues");
      for (ConfigCheck.Queue queue : check.queues()) {
        BigDecimal share = share(queue, 12);
        queues
            .addObject()
            .put("path", queue.path())
            .put("leaf", queue.leaf())
            .put("guaranteedShare", share == null ? null : Double.valueOf(share.doubleValue()));
      }
      check.warnings().forEach(document.putArray("warnings")::add);
      check.errors().forEach(document.putArray("errors")::add);
      check.ignored().forEach(document.putArray("ignored")::add);
      return document;
    }

    private static String toText(ConfigCheck check) {
      StringBuilder text = new StringBuilder();
      if (check.scheduler() != null) {
        Table table = new Table().row("QUEUE", "KIND", "GUARANTEED");
        for (ConfigCheck.Queue queue : check.queues()) {
          BigDecimal share = share(queue, 4);
          table.row(
              queue.path(),
              queue.leaf() ? "leaf" : "parent",
              share == null
                  ? "depends on the cluster's size"
                  : share.movePointRight(2).stripTrailingZeros().toPlainString() + "%");
        }
        text.append("Policy: ").append(check.scheduler()).append("\n\n").append(table).append('\n');
      }
      section(text, "Ignored", check.ignored());
      section(text, "Warnings", check.warnings());
      section(text, "Errors", check.errors());
      return text
          + count(check.errors().size(), "error")
          + ", "
          + count(check.warnings().size(), "warning")
          + ".\n";
    }

    private static @Nullable BigDecimal share(ConfigCheck.Queue queue, int digits) {
      return queue.guaranteedShare().isEmpty()
          ? null
          : BigDecimal.valueOf(queue.guaranteedShare().getAsDouble())
              .round(new MathContext(digits));
    }

    private static void section(StringBuilder text, String title, List<String> lines) {
      if (!lines.isEmpty()) {
        text.append(title).append(":\n  ").append(String.join("\n  ", lines)).append("\n\n");
      }
    }

    private static String count(int number, String noun) {
      return number + " " + noun + (number == 1 ? "" : "s");
    }
  }

  @Command(
      name = "suggest",
      description = "Prints memory settings for this machine, or for one that you describe.",
      footer = "%nExample:%n  heddle config suggest --memory 64g --cores 16")
  static final class Suggest extends Subcommand.WithJson {
    @Option(
        names = "--memory",
        paramLabel = "SIZE",
        converter = MemorySize.class,
        description = "The machine's memory. Default: this one's.")
    @Nullable Long memory;

    @Option(names = "--cores", paramLabel = "N", description = "Its cores. Default: this one's.")
    int cores = Runtime.getRuntime().availableProcessors();

    @Override
    void run() {
      long memoryMb =
          memory != null
              ? memory
              : ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class)
                      .getTotalMemorySize()
                  >> 20;
      MemoryAdvice advice = MemoryAdvice.forMachine(memoryMb, cores);
      if (json) {
        JsonObject settings = new JsonObject();
        advice.settings().values().forEach(file -> file.forEach(settings::put));
        console()
            .json(
                JsonObject.of("memoryMb", memoryMb)
                    .put("cores", cores)
                    .put("containers", advice.containers())
                    .put("settings", settings));
        return;
      }
      console()
          .out
          .line(
              "<!-- For "
                  + memoryMb
                  + " MB and "
                  + cores
                  + " cores: "
                  + advice.containers()
                  + " containers at once. -->");
      advice.settings().forEach(this::print);
    }

    private void print(String file, Map<String, String> settings) {
      console().out.line("\n<!-- " + file + " -->");
      settings.forEach(
          (key, value) ->
              console()
                  .out
                  .line(
                      "<property><name>" + key + "</name><value>" + value + "</value></property>"));
    }
  }
}
