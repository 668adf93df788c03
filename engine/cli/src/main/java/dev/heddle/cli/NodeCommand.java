package dev.heddle.cli;

import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.util.Comparator;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    description = "Shows the cluster's nodes.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle node list",
    subcommands = NodeCommand.ListNodes.class)
final class NodeCommand {
  @Command(
      name = "list",
      description = "Lists the nodes, with what each holds and offers.",
      footer = "%nExample:%n  heddle node list --conf /etc/heddle")
  static final class ListNodes extends Subcommand.WithJson {
    @Override
    void run() {
      List<NodeReport> nodes =
          cluster().nodes().stream().sorted(Comparator.comparing(NodeReport::id)).toList();
      if (json) {
        console().json(JsonObject.of("nodes", nodes.stream().map(ReportJson::write).toList()));
        return;
      }
      Table table =
          new Table().row("NODE", "STATE", "RACK", "CONTAINERS", "MEMORY (MB)", "VCORES", "HEALTH");
      for (NodeReport node : nodes) {
        table.row(
            node.id(),
            node.state(),
            node.rack(),
            node.containers(),
            node.used().memoryMb() + "/" + node.capacity().memoryMb(),
            node.used().vcores() + "/" + node.capacity().vcores(),
            node.healthReport());
      }
      console().out.print(table.toString());
    }
  }
}
