package dev.heddle.client.run;

import dev.heddle.client.Allocation;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Runs a job's tasks in rounds, each of which starts them all and stops at the first mishap. */
final class GangRunner {
  private static final Duration TICK = Duration.ofMillis(250);
  private static final int MOST_FALSE_STARTS = 40;

  /** How a round ended, and so whether there is another. */
  private enum Verdict {
    SUCCEEDED,
    FAILED,
    INTERRUPTED,
    PREEMPTED,
    FALSE_START,
    HOPELESS
  }

  private record Result(Verdict verdict, String how) {}

  private static final Result FALSE_START =
      new Result(Verdict.FALSE_START, "the gang kept losing containers before it could start");

  private final MasterClient master;
  private final Job job;
  private final Starter starter;
  private final ExecutorService launchers =
      Executors.newFixedThreadPool(TaskRunner.LAUNCH_THREADS, TaskRunner::launchThread);
  private final Map<ContainerId, Container> held = new LinkedHashMap<>();
  private final SilentNodes silent = new SilentNodes();
  private final Map<Verdict, Integer> tally = new EnumMap<>(Verdict.class);

  /** The host of task 0, in this round. */
  private String leader = "";

  /** How many members of this round a restart stopped from starting. */
  private int neverRan;

  GangRunner(MasterClient master, Job job) {
    this.master = master;
    this.job = job;
    starter = new Starter(master.nodes()::start);
  }

  /** Returns why the gang failed, or nothing. The runs are those of earlier attempts. */
  String run(List<ContainerReport> earlier) throws InterruptedException {
    if (hasSucceeded(earlier)) {
      return "";
    }
    if (job.retries() == 0
        && earlier.stream()
            .anyMatch(
                run ->
                    run.exitStatus() != ExitStatus.SUCCESS
                        && run.exitStatus() != ExitStatus.ABORTED)) {
      return "the gang stopped: its ApplicationMaster was lost (--retries 1 would rerun it)";
    }
    try {
      for (int round = 1; ; round++) {
        Result result = play(round);
        if (!allowsAnother(result.verdict())) {
          return result.how();
        }
        disband();
      }
    } finally {
      launchers.shutdownNow();
    }
  }

  private boolean hasSucceeded(List<ContainerReport> earlier) {
    return earlier.stream()
        .filter(run -> run.exitStatus() == ExitStatus.SUCCESS)
        .collect(
            Collectors.groupingBy(
                run -> List.of(run.id().attemptId().attempt(), run.priority()),
                Collectors.counting()))
        .containsValue((long) job.tasks());
  }

  private boolean allowsAnother(Verdict verdict) {
    int times = tally.merge(verdict, 1, Integer::sum);
    return switch (verdict) {
      case SUCCEEDED, HOPELESS -> false;
      case PREEMPTED -> true;
      case FALSE_START -> times <= MOST_FALSE_STARTS;
      case FAILED -> times <= job.retries();
      case INTERRUPTED -> job.retries() > 0 && times <= Scoreboard.MOST_INTERRUPTIONS;
    };
  }

  private Result play(int round) throws InterruptedException {
    ResourceRequest gang =
        ResourceRequest.of(job.size(), job.tasks()).withPriority(round).withGang(true);
    neverRan = 0;
    master.progress(0);
    master.request(gang);
    Result result = gather();
    master.request(gang.withCount(0));
    result = result == null ? start() : result;
    return result == null ? watch() : result;
  }

  /** Returns null once every member has its container. */
  private @Nullable Result gather() throws InterruptedException {
    long start = System.nanoTime();
    while (held.size() < job.tasks()) {
      if (!next().isEmpty()) {
        return FALSE_START;
      }
      if (job.gangTimeoutSeconds() > 0
          && held.isEmpty()
          && System.nanoTime() - start >= TimeUnit.SECONDS.toNanos(job.gangTimeoutSeconds())) {
        return new Result(
            Verdict.HOPELESS,
            "the gang of %d did not get its room within %d s (--gang-timeout), and no task of it started"
                .formatted(job.tasks(), job.gangTimeoutSeconds()));
      }
    }
    return null;
  }

  /** Returns null if every node took its members on. */
  private @Nullable Result start() {
    Map<Integer, Container> members = new HashMap<>();
    held.values().forEach(container -> members.put(task(container), container));
    if (members.size() < job.tasks()) {
      return FALSE_START;
    }
    leader = Objects.requireNonNull(members.get(0)).nodeId().host();
    return start(held.values());
  }

  private @Nullable Result start(Collection<Container> members) {
    List<Container> all = members.stream().sorted(Comparator.comparing(Container::nodeId)).toList();
    List<CompletableFuture<Map<ContainerId, HeddleException>>> calls = new ArrayList<>();
    for (int from = 0; from < all.size(); from += TaskRunner.MOST_STARTS_IN_A_CALL) {
      List<Container> batch =
          all.subList(from, Math.min(all.size(), from + TaskRunner.MOST_STARTS_IN_A_CALL));
      calls.add(CompletableFuture.supplyAsync(() -> call(batch), launchers));
    }
    Map<ContainerId, HeddleException> refused = new LinkedHashMap<>();
    calls.forEach(call -> refused.putAll(call.join()));
    if (refused.isEmpty()) {
      return null;
    }
    Map.Entry<ContainerId, HeddleException> first = refused.entrySet().iterator().next();
    return stopped(
        Starter.isHopeless(first.getValue()) ? Verdict.HOPELESS : Verdict.INTERRUPTED,
        Objects.requireNonNull(held.get(first.getKey())),
        "could not be started: " + first.getValue().getMessage());
  }

  private Map<ContainerId, HeddleException> call(List<Container> batch) {
    Map<Container, LaunchContext> launches = new LinkedHashMap<>();
    for (Container container : batch) {
      launches.put(
          container,
          job.launch(task(container)).toBuilder()
              .environment("HEDDLE_GANG_LEADER", leader)
              .build());
    }
    return starter.start(launches);
  }

  private Result watch() throws InterruptedException {
    while (!held.isEmpty()) {
      Map<Container, ContainerStatus> ended = next();
      // Members often fail because one of them has gone, so that is looked for first.
      Optional<Result> mishap =
          ended.entrySet().stream()
              .filter(end -> end.getValue().exitStatus() != ExitStatus.SUCCESS)
              .map(end -> judge(end.getKey(), end.getValue()))
              .max(Comparator.comparing(Result::verdict));
      if (mishap.isPresent() && neverRan > 0) {
        disband();
        return neverRan < job.tasks() ? mishap.get() : FALSE_START;
      }
      if (mishap.isPresent()) {
        return mishap.get();
      }
      Optional<Container> lost =
          job.retries() == 0 || silent.isEmpty()
              ? Optional.empty()
              : held.values().stream().filter(this::isOnSilentNode).findFirst();
      if (lost.isPresent()) {
        return stopped(
            Verdict.INTERRUPTED,
            lost.get(),
            "was interrupted: the node " + lost.get().nodeId() + " fell silent");
      }
      Result refused = start(starter.takeDoubtful(held.keySet()));
      if (refused != null) {
        return refused;
      }
      master.progress(1 - (float) held.size() / job.tasks());
    }
    return new Result(Verdict.SUCCEEDED, "");
  }

  /** Stops what is left, and waits for it, so that two rounds do not overlap. */
  private void disband() throws InterruptedException {
    held.keySet().forEach(master::release);
    while (!held.isEmpty()) {
      next();
      held.values().removeIf(this::isOnSilentNode);
    }
  }

  /** Takes in the news, and returns the members that have ended. */
  private Map<Container, ContainerStatus> next() throws InterruptedException {
    Allocation news = master.allocate(TICK);
    news.granted().forEach(container -> held.put(container.id(), container));
    silent.update(news.updatedNodes());
    Map<Container, ContainerStatus> ended = new LinkedHashMap<>();
    for (ContainerStatus status : news.completed()) {
      Container container = held.remove(status.containerId());
      if (container != null) {
        ended.put(container, status);
        neverRan += status.diagnostics().equals(ContainerEnvironment.NEVER_RAN) ? 1 : 0;
      }
    }
    return ended;
  }

  private Result judge(Container member, ContainerStatus status) {
    int exit = status.exitStatus();
    Verdict verdict =
        exit == ExitStatus.PREEMPTED
            ? Verdict.PREEMPTED
            : Ending.of(exit) == Ending.FAILED ? Verdict.FAILED : Verdict.INTERRUPTED;
    return stopped(verdict, member, Ending.describe(exit, status.diagnostics()));
  }

  private Result stopped(Verdict verdict, Container member, String how) {
    boolean hint = verdict == Verdict.INTERRUPTED && job.retries() == 0;
    return new Result(
        verdict,
        "the gang stopped: task "
            + task(member)
            + " "
            + how
            + (hint ? " (--retries 1 would rerun it)" : ""));
  }

  private boolean isOnSilentNode(Container container) {
    return silent.isGivenUp(container.nodeId());
  }

  private int task(Container container) {
    return job.task(container.id(), container.priority());
  }
}
