package dev.heddle.cli;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Submission;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code run} and {@code mr} that describe the application. */
final class SubmitOptions {
  @Option(
      names = "--queue",
      paramLabel = "QUEUE",
      description = "Default: where the cluster's rules put it.")
  String queue = "";

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "Among the queue's applications, a higher one goes first.")
  int priority;

  @Option(
      names = "--label",
      paramLabel = "LABEL",
      description = "Run on the nodes with this label.")
  String label = "";

  @Option(names = "--name", paramLabel = "NAME", description = "Default: the program's name.")
  @Nullable String name;

  @Option(
      names = "--view-acl",
      paramLabel = "LIST",
      description = "Who else may see it and its logs: users, a space, then groups.")
  String viewAcl = "";

  @Option(names = "--modify-acl", paramLabel = "LIST", description = "Who else may also kill it.")
  String modifyAcl = "";

  Submission.Builder submission(ApplicationId id, String type, String usualName) {
    return Submission.builder(id)
        .name(name == null ? usualName : name)
        .applicationType(type)
        .queue(queue)
        .priority(priority)
        .label(label)
        .viewAcl(viewAcl)
        .modifyAcl(modifyAcl);
  }
}
