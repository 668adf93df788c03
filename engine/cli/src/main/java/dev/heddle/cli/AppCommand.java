package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Lists, inspects, explains, awaits, moves and kills applications.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle app list --all",
    subcommands = {
      AppCommand.ListApplications.class,
      AppCommand.Status.class,
      AppCommand.Why.class,
      AppCommand.Wait.class,
      AppCommand.Move.class,
      AppCommand.Priority.class,
      AppCommand.Kill.class,
      AppCommand.Logs.class
    })
final class AppCommand {
  private static final String EXAMPLE = "%nExample:%n  heddle app ";
  private static final String ID = "application_1405950053048_0016";

  static JsonObject toJson(ApplicationReport report) {
    return ReportJson.write(report, System.currentTimeMillis());
  }

  /** The cause, as a word, and the text. */
  static JsonObject why(HttpCaller resourceManager, ApplicationId id) {
    return resourceManager.get(ClusterAccess.APPS + "/" + id + "/why", answer -> answer);
  }

  /** Throws unless the application, which has ended, succeeded. */
  static void requireSuccess(ApplicationReport report) {
    if (report.finalStatus() != FinalStatus.SUCCEEDED) {
      String outcome =
          switch (report.finalStatus()) {
            case KILLED -> " was killed";
            case FAILED -> " failed";
            default -> " ended without an outcome";
          };
      String why = report.diagnostics().isBlank() ? "" : ": " + report.diagnostics();
      throw Failure.of(report.id() + outcome + why);
    }
  }

  private static String percent(ApplicationReport report) {
    return (int) (report.progress() * 100) + "%";
  }

  /** A command about one application. */
  abstract static class OnApplication extends Subcommand.WithJson {
    @Parameters(
        index = "0",
        paramLabel = "ID",
        description = "The application, as 'heddle app list' shows it.")
    String idText = "";

    final ApplicationId id() {
      try {
        return ApplicationId.parse(idText);
      } catch (IllegalArgumentException e) {
        throw Failure.badInput(e.getMessage() + "; see 'heddle app list --all'");
      }
    }
  }

  @Command(
      name = "list",
      description = "Lists the applications that have not ended.",
      footer = EXAMPLE + "list --all")
  static final class ListApplications extends Subcommand.WithJson {
    @Option(
        names = {"-a", "--all"},
        description = "Include those that have ended.")
    boolean all;

    @Override
    void run() {
      Set<ApplicationState> states = EnumSet.allOf(ApplicationState.class);
      states.removeIf(state -> state.isFinal() && !all);
      List<ApplicationReport> reports =
          cluster().applications(states).stream()
              .sorted(Comparator.comparing(ApplicationReport::id))
              .toList();
      if (json) {
        console().json(JsonObject.of("apps", reports.stream().map(AppCommand::toJson).toList()));
        return;
      }
      Table table = new Table().row("ID", "STATE", "OUTCOME", "PROGRESS", "USER", "QUEUE", "NAME");
      for (ApplicationReport app : reports) {
        Object outcome = app.finalStatus() == FinalStatus.UNDEFINED ? "-" : app.finalStatus();
        table.row(
            app.id(), app.state(), outcome, percent(app), app.user(), app.queue(), app.name());
      }
      console().out.print(table.toString());
    }
  }

  @Command(
      name = "status",
      description = "Shows an application's report.",
      footer = EXAMPLE + "status " + ID + " --json")
  static final class Status extends OnApplication {
    @Override
    void run() {
      ApplicationId id = id();
      ApplicationReport app = cluster().report(id);
      if (json) {
        console().json(toJson(app));
        return;
      }
      Table table =
          new Table()
              .row("Id", app.id())
              .row("Name", app.name())
              .row("User", app.user())
              .row("Queue", app.queue())
              .row("Priority", app.priority())
              .row("State", app.state())
              .row("Outcome", app.finalStatus())
              .row("Progress", percent(app))
              .row("Attempt", app.currentAttempt() == null ? "-" : app.currentAttempt().attempt())
              .row("Containers", app.runningContainers() + " holding " + app.allocated())
              .row("Submitted", time(app.startTime()))
              .row("Ended", time(app.finishTime()));
      if (!app.trackingUrl().isEmpty()) {
        table.row("Tracking URL", app.trackingUrl());
      }
      String label = "Diagnostics";
      for (String line : app.diagnostics().lines().toList()) {
        table.row(label, line);
        label = "";
      }
      console().out.print(table.toString());
    }

    private static Object time(long millis) {
      return millis == 0 ? "-" : Instant.ofEpochMilli(millis).truncatedTo(ChronoUnit.SECONDS);
    }
  }

  @Command(
      name = "wait",
      description = "Waits for an application to end. Exits 0 only if it succeeded.",
      footer = EXAMPLE + "wait \"$(heddle run --detach -- sleep 5)\"")
  static final class Wait extends OnApplication {
    @Override
    void run() throws InterruptedException {
      ApplicationId id = id();
      ApplicationReport report = cluster().waitFor(id);
      if (json) {
        console().json(toJson(report));
      } else {
        console().out.line(report.finalStatus().name());
      }
      requireSuccess(report);
    }
  }

  @Command(
      name = "kill",
      description = "Ends an application and all its containers.",
      footer = EXAMPLE + "kill " + ID)
  static final class Kill extends OnApplication {
    @Override
    void run() {
      ApplicationId id = id();
      ClusterClient cluster = cluster();
      ApplicationState state = cluster.kill(id);
      if (state != ApplicationState.KILLED) {
        console().note(id + " had already ended");
      }
      if (json) {
        console().json(toJson(cluster.report(id)));
      } else {
        console().out.line(state.name());
      }
    }
  }

  @Command(
      name = "logs",
      description = "Prints the stdout and stderr of an application's containers, under headings.",
      footer = EXAMPLE + "logs -f " + ID)
  static final class Logs extends OnApplication {
    @Option(
        names = {"-f", "--follow"},
        description = "Keep printing until the application ends.")
    boolean follow;

    @Override
    void run() throws InterruptedException {
      ApplicationId id = id();
      new LogPrinter(console(), ClusterAccess.of(clientConfig()), json).print(id, follow);
    }
  }

  @Command(
      name = "why",
      description = "Says what an application waits for, and what would help.",
      footer = EXAMPLE + "why " + ID)
  static final class Why extends OnApplication {
    @Override
    void run() {
      ApplicationId id = id();
      JsonObject why = why(resourceManager(), id);
      if (json) {
        console().json(why);
      } else {
        console().out.line(Printable.line(why.string("text")));
      }
    }
  }

  @Command(
      name = "move",
      description = "Moves an application, with all that it holds, to another queue.",
      footer = EXAMPLE + "move " + ID + " root.batch")
  static final class Move extends OnApplication {
    @Parameters(
        index = "1",
        paramLabel = "QUEUE",
        description = "A leaf, as 'heddle queue list' shows it.")
    String queue = "";

    @Override
    void run() {
      ApplicationId id = id();
      String path = cluster().move(id, queue);
      if (json) {
        console().json(JsonObject.of("id", id).put("queue", path));
      } else {
        console().out.line(Printable.line(path));
      }
    }
  }

  @Command(
      name = "priority",
      description = "Changes an application's priority.",
      footer = EXAMPLE + "priority " + ID + " 5")
  static final class Priority extends OnApplication {
    @Parameters(
        index = "1",
        paramLabel = "N",
        description = "Within a queue, a higher one goes first.")
    int priority;

    @Override
    void run() {
      ApplicationId id = id();
      int given = cluster().setPriority(id, priority);
      if (given != priority) {
        console().note("the cluster's settings turn priority " + priority + " into " + given);
      }
      if (json) {
        console().json(JsonObject.of("id", id).put("priority", given));
      } else {
        console().out.line(Integer.toString(given));
      }
    }
  }
}
