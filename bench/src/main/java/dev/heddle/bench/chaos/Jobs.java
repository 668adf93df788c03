package dev.heddle.bench.chaos;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps two jobs going through the command line, and remembers each that was acknowledged. */
final class Jobs {
  private static final int AT_ONCE = 2;
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  final Path history;
  private final ChaosCluster cluster;
  private final List<String> heddle;
  private final List<ApplicationId> acknowledged = new CopyOnWriteArrayList<>();
  private final List<Thread> submitters = new ArrayList<>();
  private volatile boolean ending;

  Jobs(ChaosCluster cluster, List<String> heddle, Path folder) throws IOException {
    this.cluster = cluster;
    this.heddle = heddle;
    history = Files.createFile(folder.resolve("history"));
    for (int i = 0; i < AT_ONCE; i++) {
      // The second's tasks start together or not at all.
      List<String> shape = i == 0 ? List.of("-n", "24") : List.of("-n", "2", "--gang");
      String seconds = i == 0 ? "1.5" : "8";
      Thread submitter = new Thread(() -> keepSubmitting(shape, seconds), "submitter");
      submitter.setDaemon(true);
      submitter.start();
      submitters.add(submitter);
    }
  }

  /** Waits for the jobs under way, and returns all that were acknowledged. */
  List<ApplicationId> finish() throws InterruptedException {
    ending = true;
    for (Thread submitter : submitters) {
      submitter.join(PATIENCE.toMillis());
    }
    return acknowledged;
  }

  private void keepSubmitting(List<String> shape, String seconds) {
    List<String> command = new ArrayList<>(heddle);
    command.addAll(
        List.of(
            "run",
            "--conf",
            cluster.conf.toString(),
            "--detach",
            "--retries",
            "100",
            "--memory",
            ChaosCluster.TASK_MB + "m"));
    command.addAll(shape);
    command.addAll(
        List.of(
            "--",
            "sh",
            "-c",
            History.TASK,
            history.toString(),
            "" + ChaosCluster.TASKS_PER_NODE,
            seconds));
    try {
      while (!ending) {
        Process submit =
            new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        String printed = new String(submit.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (submit.waitFor() == 0) {
          ApplicationId id = ApplicationId.parse(printed);
          acknowledged.add(id);
          awaitEnd(id);
        }
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private void awaitEnd(ApplicationId id) throws InterruptedException {
    try {
      cluster.client.waitFor(id);
    } catch (HeddleException e) {
      // The last look at it decides whether it is lost.
      System.err.println("Waiting for " + id + " failed: " + e.getMessage());
    }
  }
}
