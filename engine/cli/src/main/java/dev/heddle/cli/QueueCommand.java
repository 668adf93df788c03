package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.Printable;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ResourceJson;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    description = "Shows the queues, and has their settings read again.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle queue list",
    subcommands = {
      QueueCommand.ListQueues.class,
      QueueCommand.Status.class,
      QueueCommand.Refresh.class
    })
final class QueueCommand {
  private static final String QUEUES = "/ws/v1/cluster/queues";

  private static Resource resource(JsonObject queue, String field) {
    return ResourceJson.read(queue.object(field));
  }

  private static String guarantee(JsonObject queue) {
    return queue.has("guaranteedShare")
        ? String.format(Locale.ROOT, "%.1f%%", 100 * queue.doubleValue("guaranteedShare", 0))
        : "-";
  }

  private static String orDash(String text) {
    return text.isEmpty() ? "-" : text;
  }

  /** A command that shows queues. */
  abstract static class OnQueues extends Subcommand.WithJson {
    final JsonObject fetch() {
      JsonObject answer = resourceManager().get(QUEUES, body -> body);
      if (answer.has("policyFailure")) {
        console()
            .note(
                "the policy %s has failed, so applications go in order of submission until 'heddle queue refresh': %s"
                    .formatted(answer.string("policy"), answer.string("policyFailure")));
      }
      return answer;
    }
  }

  @Command(
      name = "list",
      description = "Lists the queues, once for each node label, with their memory in MB.",
      footer = "%nExample:%n  heddle queue list --json")
  static final class ListQueues extends OnQueues {
    @Override
    void run() {
      JsonObject answer = fetch();
      if (json) {
        console().json(answer);
        return;
      }
      Table table =
          new Table()
              .row(
                  "QUEUE",
                  "LABEL",
                  "STATE",
                  "GUARANTEE",
                  "APPS",
                  "RUNNING",
                  "USED",
                  "WAITING",
                  "DUE",
                  "CEILING");
      for (JsonObject queue : answer.objects("queues")) {
        table.row(
            queue.string("path"),
            orDash(queue.string("label")),
            queue.string("state"),
            guarantee(queue),
            queue.string("applications"),
            queue.string("runningApplications"),
            resource(queue, "used").memoryMb(),
            resource(queue, "waiting").memoryMb(),
            resource(queue, "entitlement").memoryMb(),
            resource(queue, "ceiling").memoryMb());
      }
      console().out.print(table.toString());
    }
  }

  @Command(
      name = "status",
      description = "Shows one queue's limits and use.",
      footer = "%nExample:%n  heddle queue status root.default")
  static final class Status extends OnQueues {
    @Parameters(paramLabel = "QUEUE", description = "Its path, or an end of it that no other has.")
    String name = "";

    @Override
    void run() {
      JsonObject answer = fetch();
      List<JsonObject> all = answer.objects("queues");
      String path = resolve(all.stream().map(queue -> queue.string("path")).distinct().toList());
      List<JsonObject> parts =
          all.stream().filter(queue -> queue.string("path").equals(path)).toList();
      if (json) {
        console().json(answer.put("queues", parts));
        return;
      }
      JsonObject queue = parts.get(0);
      Table table =
          new Table()
              .row("Queue", path)
              .row("Policy", answer.string("policy"))
              .row("State", queue.string("state"))
              .row("Guarantee", guarantee(queue))
              .row("Applications", counted(queue, "applications", "maxApplications"))
              .row("Running", counted(queue, "runningApplications", "maxRunningApplications"));
      if (queue.bool("leaf", false)) {
        table
            .row("Preemptable", queue.bool("preemptable", true) ? "yes" : "no")
            .row("May use labels", orDash(String.join(", ", queue.strings("accessibleLabels"))))
            .row("Default label", orDash(queue.string("defaultLabel")));
      }
      for (JsonObject part : parts) {
        String on = part.string("label").isEmpty() ? "" : " on " + part.string("label");
        table
            .row("Used" + on, resource(part, "used"))
            .row("Waiting" + on, resource(part, "waiting"))
            .row("Due" + on, resource(part, "entitlement"))
            .row("Ceiling" + on, resource(part, "ceiling"));
      }
      console().out.print(table.toString());
    }

    private String resolve(List<String> paths) {
      String wanted = name.strip();
      List<String> found =
          paths.contains(wanted)
              ? List.of(wanted)
              : paths.stream().filter(path -> path.endsWith("." + wanted)).toList();
      if (found.size() != 1) {
        throw Failure.badInput(
            found.isEmpty()
                ? "no queue is named " + Printable.quote(wanted) + "; see 'heddle queue list'"
                : "%s could mean %s or %s; give the full path"
                    .formatted(wanted, found.get(0), found.get(1)));
      }
      return found.get(0);
    }

    private static String counted(JsonObject queue, String count, String limit) {
      return queue.string(count) + (queue.has(limit) ? " of at most " + queue.string(limit) : "");
    }
  }

  @Command(
      name = "refresh",
      description = "Has the ResourceManager read its own files again. A bad file changes nothing.",
      footer = "%nExample:%n  heddle queue refresh --conf /etc/heddle")
  static final class Refresh extends Subcommand.WithJson {
    @Override
    void run() {
      // The ResourceManager reports on the files, so this process does not.
      JsonObject answer =
          ClusterAccess.of(Config.load(confFolder(), Map.of()))
              .resourceManager()
              .post(QUEUES + "/refresh", new JsonObject(), body -> body);
      answer.strings("warnings").forEach(console()::note);
      for (String key : answer.strings("needRestart")) {
        console()
            .note(key + " has changed, and takes effect when the daemons that read it restart");
      }
      if (json) {
        console().json(answer);
      } else {
        console()
            .out
            .line("refreshed, under the " + Printable.line(answer.string("policy")) + " policy");
      }
    }
  }
}
