package dev.heddle.cli;

import dev.heddle.config.Config;
import dev.heddle.config.PluginInventory;
import dev.heddle.config.Plugins;
import dev.heddle.protocol.internal.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Loads this machine's plugins as the daemons would, and lists them.",
      "It exits with 1 if any cannot be loaded."
    },
    footer = "%nExample:%n  heddle plugins --conf /etc/heddle")
final class PluginsCommand extends Subcommand.WithJson {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Look there, in place of heddle.plugins.dir.")
  @Nullable Path folder;

  @Override
  void run() {
    if (folder != null && !Files.isDirectory(folder)) {
      throw Failure.badInput(folder + " is not a folder");
    }
    PluginInventory inventory =
        PluginInventory.of(
            folder != null
                ? Optional.of(folder)
                : Plugins.folder(Config.load(confFolder(), Map.of())));
    if (json) {
      console()
          .json(
              JsonObject.of("plugins", inventory.entries().stream().map(this::toJson).toList())
                  .put("problems", inventory.problems()));
    } else {
      Table table = new Table().row("KIND", "NAME", "CLASS", "FROM");
      for (PluginInventory.Entry entry : inventory.entries()) {
        table.row(entry.kind(), entry.name(), entry.className(), entry.jar());
      }
      console().out.print(table.toString());
      inventory.problems().forEach(console()::note);
    }
    if (!inventory.problems().isEmpty()) {
      throw Failure.silent();
    }
  }

  private JsonObject toJson(PluginInventory.Entry entry) {
    return JsonObject.of("kind", entry.kind())
        .put("name", entry.name())
        .put("class", entry.className())
        .put("from", entry.jar().toString());
  }
}
