package dev.heddle.resourcemanager;

import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Decides what a user may do to an application or to the cluster, whatever protocol they speak.
 * Thread-safe. A refusal is a {@link HeddleException}, thrown or in the future.
 */
final class Permissions {
  enum Right {
    VIEW,
    MODIFY
  }

  /**
   * A caller.
   *
   * @param proven by a token; a name that is merely believed is held to the lists only as in Hadoop
   */
  record Asker(String name, boolean proven) {}

  private final Groups groups;
  private final Commands commands;
  private final Steering steering;

  Permissions(Groups groups, Commands commands, Steering steering) {
    this.groups = groups;
    this.commands = commands;
    this.steering = steering;
  }

  /** Whether the caller may see and change every application, so that none need be looked up. */
  boolean isExempt(Asker asker) {
    return asker.name().equals(Steering.OPERATOR) || (!asker.proven() && !steering.rules.enabled());
  }

  /** As in Hadoop, the list holds for believed names even while other lists do not. */
  CompletableFuture<Void> requireAdministrator(Asker asker, String deed) {
    AccessList listed = steering.rules.administrators();
    if (asker.name().equals(Steering.OPERATOR) || (listed == null && isExempt(asker))) {
      return CompletableFuture.completedFuture(null);
    }
    return user(asker)
        .thenAccept(
            user -> {
              if (listed == null || !listed.lists(user)) {
                throw new HeddleException(
                    Kind.FORBIDDEN,
                    "%s may not %s: that is for the administrators in %s"
                        .formatted(asker.name(), deed, SecuritySettings.ADMINISTRATORS));
              }
            });
  }

  CompletableFuture<Void> require(Asker asker, Right right, ApplicationReport application) {
    return select(asker, right, List.of(application))
        .thenAccept(
            allowed -> {
              if (allowed.isEmpty()) {
                throw new HeddleException(
                    Kind.FORBIDDEN,
                    "%s may not %s %s: it is %s's, and no access list of it, of queue %s or of the cluster names them"
                        .formatted(
                            asker.name(),
                            right == Right.VIEW ? "view" : "change",
                            application.id(),
                            application.user(),
                            application.queue()));
              }
            });
  }

  /** Those of the applications on which the caller has the right, in the same order. */
  CompletableFuture<List<ApplicationReport>> select(
      Asker asker, Right right, List<ApplicationReport> applications) {
    if (isExempt(asker) || applications.stream().allMatch(app -> app.user().equals(asker.name()))) {
      return CompletableFuture.completedFuture(applications);
    }
    return user(asker).thenCompose(user -> select(user, right, applications));
  }

  private CompletableFuture<List<ApplicationReport>> select(
      User user, Right right, List<ApplicationReport> applications) {
    AccessRules now = steering.rules;
    Set<String> queues =
        applications.stream().map(ApplicationReport::queue).collect(Collectors.toSet());
    // A policy permits everything while its lists are switched off.
    CompletableFuture<Set<String>> administered =
        now.enabled()
            ? commands.call(() -> CompletableFuture.completedFuture(administered(user, queues)))
            : CompletableFuture.completedFuture(Set.of());
    return administered.thenApply(
        own ->
            applications.stream()
                .filter(app -> own.contains(app.queue()) || now.grant(user, right, app))
                .toList());
  }

  /** On the scheduler's thread. */
  private Set<String> administered(User user, Set<String> queues) {
    return queues.stream()
        .filter(queue -> steering.administers(user, queue))
        .collect(Collectors.toSet());
  }

  private CompletableFuture<User> user(Asker asker) {
    return groups.of(ClusterService.checkUser(asker.name()));
  }
}
