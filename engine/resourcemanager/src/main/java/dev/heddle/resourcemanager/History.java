package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.NodeId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The facts that still hold when a ResourceManager starts. */
final class History {
  /** One application. It has a submission until it has an end. */
  static final class Story {
    Fact.@Nullable ApplicationSubmitted submitted;
    @Nullable ApplicationReport end;
    @Nullable String queue;
    @Nullable Integer priority;
    @Nullable Long deadline;
    final List<Fact.AttemptChanged> attempts = new ArrayList<>();
  }

  /** Null in a new cluster. */
  Fact.@Nullable ClusterChanged cluster;

  final SortedMap<ApplicationId, Story> applications = new TreeMap<>();
  final List<Fact.NodeChanged> roster = new ArrayList<>();
  final List<NodeId> drained = new ArrayList<>();

  /** An application's attempts must come in order. */
  void add(Fact fact) {
    if (fact instanceof Fact.ClusterChanged changed) {
      cluster = changed;
    } else if (fact instanceof Fact.ApplicationSubmitted submitted) {
      story(submitted.submission().id()).submitted = submitted;
    } else if (fact instanceof Fact.AttemptChanged attempt) {
      story(attempt.report().id().applicationId()).attempts.add(attempt);
    } else if (fact instanceof Fact.ApplicationMoved moved) {
      story(moved.id()).queue = moved.queue();
    } else if (fact instanceof Fact.PriorityChanged changed) {
      story(changed.id()).priority = changed.priority();
    } else if (fact instanceof Fact.DeadlineChanged changed) {
      story(changed.id()).deadline = changed.deadline();
    } else if (fact instanceof Fact.ApplicationEnded ended) {
      story(ended.report().id()).end = ended.report();
    } else if (fact instanceof Fact.NodeChanged node) {
      roster.add(node);
    } else if (fact instanceof Fact.NodeDrained node) {
      drained.add(node.id());
    }
  }

  /** The applications that have ended, in the order in which they did. */
  List<Story> ended() {
    return applications.values().stream()
        .filter(story -> story.end != null)
        .sorted(Comparator.comparingLong(story -> Objects.requireNonNull(story.end).finishTime()))
        .toList();
  }

  private Story story(ApplicationId id) {
    return applications.computeIfAbsent(id, unused -> new Story());
  }
}
