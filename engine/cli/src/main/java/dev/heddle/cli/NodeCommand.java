package dev.heddle.cli;

import static dev.heddle.client.internal.ClusterAccess.NODES;

import dev.heddle.config.Printable;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Shows, drains and resumes the cluster's nodes.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle node list",
    subcommands = {
      NodeCommand.ListNodes.class,
      NodeCommand.Status.class,
      NodeCommand.Drain.class,
      NodeCommand.Resume.class
    })
final class NodeCommand {

  private static String label(NodeReport node) {
    return node.label().isEmpty() ? "-" : node.label();
  }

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
          new Table()
              .row(
                  "NODE",
                  "STATE",
                  "RACK",
                  "LABEL",
                  "CONTAINERS",
                  "MEMORY (MB)",
                  "VCORES",
                  "HEALTH");
      for (NodeReport node : nodes) {
        table.row(
            node.id(),
            node.state(),
            node.rack(),
            label(node),
            node.containers(),
            node.used().memoryMb() + "/" + node.capacity().memoryMb(),
            node.used().vcores() + "/" + node.capacity().vcores(),
            node.healthReport());
      }
      console().out.print(table.toString());
    }
  }

  /** A command about one node. */
  abstract static class OnNode extends Subcommand.WithJson {
    @Parameters(paramLabel = "NODE", description = "Its HOST:PORT, or a host that has one node.")
    String name = "";

    final NodeReport find(HttpCaller http) {
      if (name.contains(":")) {
        try {
          return http.get(pathOf(NodeId.parse(name)), OnNode::read);
        } catch (IllegalArgumentException e) {
          throw Failure.badInput(e.getMessage() + "; see 'heddle node list'");
        }
      }
      List<NodeReport> found =
          http.get(NODES, ReportJson::readNodes).stream()
              .filter(node -> node.id().host().equalsIgnoreCase(name.strip()))
              .toList();
      if (found.size() != 1) {
        throw Failure.badInput(
            found.isEmpty()
                ? "no node is on the host " + Printable.quote(name) + "; see 'heddle node list'"
                : found.size()
                    + " nodes are on "
                    + name
                    + "; name one with its port, as in "
                    + found.get(0).id());
      }
      return found.get(0);
    }

    final void set(NodeState state) {
      HttpCaller http = resourceManager();
      NodeReport node =
          http.put(pathOf(find(http).id()) + "/state", JsonObject.of("state", state), OnNode::read);
      if (json) {
        console().json(ReportJson.write(node));
      } else {
        console().out.line(node.state().name());
      }
    }

    private static String pathOf(NodeId id) {
      return NODES + "/" + HttpCaller.escape(id.toString());
    }

    private static NodeReport read(JsonObject answer) {
      return ReportJson.readNode(answer.object("node"));
    }
  }

  @Command(
      name = "status",
      description = "Shows a node's report.",
      footer = "%nExample:%n  heddle node status worker-7:8042")
  static final class Status extends OnNode {
    @Override
    void run() {
      NodeReport node = find(resourceManager());
      if (json) {
        console().json(ReportJson.write(node));
        return;
      }
      Table table =
          new Table()
              .row("Id", node.id())
              .row("State", node.state())
              .row("Rack", node.rack())
              .row("Label", label(node))
              .row("Containers", node.containers())
              .row("Memory (MB)", node.used().memoryMb() + "/" + node.capacity().memoryMb())
              .row("Vcores", node.used().vcores() + "/" + node.capacity().vcores());
      node.capacity()
          .extras()
          .forEach((type, amount) -> table.row(type, node.used().get(type) + "/" + amount));
      table.row(
          "Last heard", Instant.ofEpochMilli(node.lastHeartbeat()).truncatedTo(ChronoUnit.SECONDS));
      table.row(
          "In use",
          String.format(Locale.ROOT, "%d MB, %.2f cores", node.memoryInUseMb(), node.coresInUse()));
      table.row(
          "Clock skew",
          String.format(Locale.ROOT, "%+d s", Math.round(node.clockSkewMillis() / 1000.0)));
      if (!node.policing().isEmpty()) {
        table.row("Policing", node.policing());
      }
      String heading = "Health";
      for (String line : node.healthReport().lines().toList()) {
        table.row(heading, line);
        heading = "";
      }
      console().out.print(table.toString());
    }
  }

  @Command(
      name = "drain",
      description =
          "Gives a node no new containers, even if it restarts. Those that it has run on.",
      footer = "%nExample:%n  heddle node drain worker-7:8042")
  static final class Drain extends OnNode {
    @Override
    void run() {
      set(NodeState.DECOMMISSIONING);
    }
  }

  @Command(
      name = "resume",
      description = "Puts a drained node back into service.",
      footer = "%nExample:%n  heddle node resume worker-7:8042")
  static final class Resume extends OnNode {
    @Override
    void run() {
      set(NodeState.RUNNING);
    }
  }
}
