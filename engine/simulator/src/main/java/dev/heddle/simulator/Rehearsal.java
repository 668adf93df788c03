package dev.heddle.simulator;

import dev.heddle.core.ContainerView;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tries each kind of ask alone, on a second scheduler with the same nodes and configuration. What
 * an empty cluster will not grant can never be granted, and that scheduler says why.
 */
final class Rehearsal implements SchedulerListener {
  /** More than the waits for a host, a rack and the planner's ticks come to. */
  private static final int MAX_DEADLINES = 32;

  private record Kind(String leaf, String user, String label, Need need, int atOnce) {}

  private record Grant(int node, long sequence) {}

  private final List<Grant> grants = new ArrayList<>();
  private final Map<Kind, Optional<String>> verdicts = new HashMap<>();
  private final List<Node> kindsOfNode;
  private final Stage stage;
  private int application;

  Rehearsal(Setup setup, List<Node> nodes) {
    kindsOfNode = nodes.stream().map(node -> node.named("")).distinct().toList();
    stage = new Stage(setup, nodes, this);
  }

  /** The reason, if tasks of a job that was placed in this leaf could never start. */
  Optional<String> whyNever(Entry entry, String leaf, Tasks tasks) {
    Need need = tasks.need().near("");
    Kind kind =
        new Kind(leaf, entry.user(), entry.job().label(), need, need.gang() ? tasks.count() : 1);
    return verdicts.computeIfAbsent(kind, unused -> rehearse(entry, kind));
  }

  private Optional<String> rehearse(Entry entry, Kind kind) {
    Scheduler scheduler = stage.scheduler;
    try {
      // Placing it makes the leaf here too, if the policy made it for this job.
      stage.start(++application, entry, scheduler.place(entry));
    } catch (RefusedException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
    try {
      stage.ask(application, 0, kind.need, kind.atOnce);
      scheduler.schedule(Long.MAX_VALUE);
      for (int left = MAX_DEADLINES;
          left > 0 && grants.isEmpty() && scheduler.nextDeadline() != Timeouts.NEVER;
          left--) {
        scheduler.advanceTo(scheduler.nextDeadline());
        scheduler.schedule(Long.MAX_VALUE);
      }
      return grants.isEmpty() ? Optional.of(explain(kind.need)) : Optional.empty();
    } catch (RefusedException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    } finally {
      scheduler.removeApplication(application);
      for (Grant grant : grants) {
        scheduler.containerFinished(grant.node, application, Stage.ATTEMPT, grant.sequence, 0, "");
      }
      grants.clear();
      while (scheduler.pollApplicationWithNews() != Scheduler.NONE) {}
    }
  }

  /** The scheduler knows GPU models only as racks, so it could not name that cause. */
  private String explain(Need need) {
    List<Node> largeEnough =
        kindsOfNode.stream().filter(node -> need.size().fitsIn(node.size())).toList();
    return !largeEnough.isEmpty() && largeEnough.stream().noneMatch(need::mayRunOn)
        ? Words.format(
            "No node with the GPU model %s has %s.",
            String.join(" or ", need.gpuModels()), need.size())
        : stage.scheduler.why(application).text();
  }

  @Override
  public void containerGranted(ContainerView container) {
    grants.add(new Grant(container.node(), container.sequence()));
  }
}
