package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.policy.RejectedException;
import dev.heddle.spi.policy.Submission;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One way to choose a submission's queue.
 *
 * @param create whether it may choose a queue that the file does not declare
 * @param queue the full path that a {@code default} rule gives
 * @param parent the nested rule, which chooses the queue above
 */
record PlacementRule(Kind kind, boolean create, String queue, @Nullable PlacementRule parent) {
  static final String DEFAULT_QUEUE = "root.default";

  enum Kind {
    SPECIFIED,
    USER,
    PRIMARY_GROUP,
    SECONDARY_GROUP,
    DEFAULT,
    REJECT
  }

  PlacementRule(Kind kind, boolean create) {
    this(kind, create, DEFAULT_QUEUE, null);
  }

  /** The path of the chosen queue, or nothing to leave the choice to the next rule. */
  Optional<String> choose(Submission submission, QueueTree tree) {
    Optional<String> above = parent == null ? Optional.of("root") : parent.choose(submission, tree);
    if (above.isEmpty() || tree.find(above.get()).filter(found -> found.leaf).isPresent()) {
      return Optional.empty();
    }
    List<String> candidates =
        switch (kind) {
          case SPECIFIED -> named(submission).map(PlacementRule::fullPath).stream().toList();
          case USER -> List.of(child(above.get(), submission.user()));
          case PRIMARY_GROUP -> List.of(child(above.get(), primaryGroup(submission)));
          case SECONDARY_GROUP ->
              submission.groups().stream().map(group -> child(above.get(), group)).toList();
          case DEFAULT -> List.of(queue);
          case REJECT -> List.of();
        };
    return candidates.stream().filter(path -> creates() || tree.declares(path)).findFirst();
  }

  /** Whether some submission could be given this queue. */
  boolean couldChoose(String path, QueueTree tree) {
    String above = path.substring(0, Math.max(0, path.lastIndexOf('.')));
    return (creates() || tree.declares(path))
        && switch (kind) {
          case SPECIFIED -> true;
          case DEFAULT -> path.equals(queue);
          case REJECT -> false;
          case USER, PRIMARY_GROUP, SECONDARY_GROUP ->
              parent == null ? above.equals("root") : parent.couldChoose(above, tree);
        };
  }

  /** Whether Hadoop holds that no submission gets past it. */
  boolean isTerminal() {
    return kind == Kind.REJECT
        || (creates() && kind != Kind.SPECIFIED && (parent == null || parent.isTerminal()));
  }

  private boolean creates() {
    return create && kind != Kind.SECONDARY_GROUP;
  }

  /** Clients that name no queue send {@code default}, so that name counts as none. */
  static Optional<String> named(Submission submission) {
    return submission.queue().filter(name -> !name.isEmpty() && !name.equals("default"));
  }

  static String fullPath(String name) {
    return name.equals("root") || name.startsWith("root.") ? name : "root." + name;
  }

  private static String child(String above, String name) {
    return above + "." + Element.strip(name).replace(".", "_dot_");
  }

  private static String primaryGroup(Submission submission) {
    if (submission.groups().isEmpty()) {
      throw new RejectedException(
          "the placement rule primaryGroup needs a group, and the user %s has none"
              .formatted(Values.quote(submission.user())));
    }
    return submission.groups().get(0);
  }
}
