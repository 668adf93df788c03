package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Workload.ASKS;

import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;

/**
 * The production core, driven as the ResourceManager drives it, with its timers running. Masters
 * batch nothing: each completion is answered at once by an acknowledgement and a request.
 */
final class HeddleCluster extends Cluster implements NoticeSink {
  private static final long HEARTBEAT_MILLIS = 1_000;
  private static final long EXPIRY_MILLIS = 600_000;
  private static final int ATTEMPT = 1;

  private final Scheduler scheduler;
  private final boolean signed;
  private final ClusterKeys keys =
      ClusterKeys.of("a secret for the benchmark".getBytes(StandardCharsets.UTF_8));
  private final TokenSigner signer = new TokenSigner(keys, ClusterKeys.FIRST_KEY_ID);
  private final TokenSigner.Owner[] owners;
  private final byte[][] nodeIds;
  private final byte[] token = new byte[TokenSigner.MAX_LENGTH];
  private final long[] amounts = new long[2];
  private int tokenLength;
  private long tokenSequence;

  // The masters' own state.
  private final int[] wanted;
  private final long[] lastSeen;
  private int prioritiesToAsk;

  private int reportingNode;
  private long reports;

  HeddleCluster(Workload workload, boolean signed) {
    super(workload, Workload.ARRIVAL_FILL);
    this.signed = signed;
    scheduler =
        new Scheduler(
            List.of(
                new ResourceType("memory-mb", 1024, 1024, Workload.NODE_MB),
                new ResourceType("vcores", 1, 1, Workload.NODE_VCORES)),
            new Timeouts(
                Timeouts.suspectAfter(HEARTBEAT_MILLIS),
                EXPIRY_MILLIS,
                EXPIRY_MILLIS,
                EXPIRY_MILLIS),
            capacityPolicy(workload.capacitySettings()),
            new SchedulerListener() {});
    nodeIds = new byte[workload.nodes][];
    long[] capacity = {Workload.NODE_MB, Workload.NODE_VCORES};
    for (int node = 0; node < workload.nodes; node++) {
      int handle = scheduler.addNode(Workload.host(node), Workload.rack(node), capacity);
      Audit.check(handle == node, "nodes are numbered in order");
      nodeIds[node] = TokenSigner.encode(new NodeId(Workload.host(node), 8042));
    }
    owners = new TokenSigner.Owner[workload.applications];
    lastSeen = new long[workload.applications];
    wanted = demand.clone();
    for (int application = 0; application < workload.applications; application++) {
      scheduler.addApplication(application + 1, workload.leafOf(application).path(), 0);
      scheduler.startAttempt(application + 1, ATTEMPT, null);
      var id = new ApplicationId(Workload.CLUSTER_TIMESTAMP, application + 1);
      owners[application] = signer.owner(new AttemptId(id, ATTEMPT), workload.userOf(application));
      ask(application, (1 << ASKS) - 1);
    }
  }

  private static Policy capacityPolicy(Map<String, String> settings) {
    for (PolicyProvider provider : ServiceLoader.load(PolicyProvider.class)) {
      if (provider.name().equals("capacity")) {
        return provider.create(
            new PluginSettings() {
              @Override
              public Optional<String> get(String key) {
                return Optional.ofNullable(settings.get(key));
              }

              @Override
              public List<String> keys(String prefix) {
                return settings.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
              }
            });
      }
    }
    throw new IllegalStateException("the capacity policy is not on the class path");
  }

  @Override
  void fill() {
    flush();
    reportAll();
  }

  @Override
  void beginReport(int node) {
    reportingNode = node;
    scheduler.advanceTo(reports++ * HEARTBEAT_MILLIS / workload.nodes);
    scheduler.heartbeat(node);
  }

  @Override
  void started(long task) {
    Audit.check(
        scheduler.containerStarted(
            reportingNode, Tasks.application(task) + 1, ATTEMPT, Tasks.sequence(task)),
        "a granted container is known");
  }

  @Override
  void completed(long task) {
    Audit.check(
        scheduler.containerFinished(
            reportingNode, Tasks.application(task) + 1, ATTEMPT, Tasks.sequence(task), 0, ""),
        "a started container is known");
  }

  @Override
  void endReport(int node) {
    flush();
  }

  @Override
  void flush() {
    boolean asked;
    do {
      scheduler.schedule(Long.MAX_VALUE);
      asked = false;
      for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
        prioritiesToAsk = 0;
        scheduler.drainNotices(number, this);
        if (prioritiesToAsk != 0) {
          ask(number - 1, prioritiesToAsk);
          asked = true;
        }
      }
    } while (asked);
  }

  private void ask(int application, int priorities) {
    scheduler.acknowledge(application + 1, lastSeen[application]);
    for (; priorities != 0; priorities &= priorities - 1) {
      int priority = Integer.numberOfTrailingZeros(priorities);
      scheduler.request(
          application + 1,
          priority,
          0,
          Scheduler.ANYWHERE,
          workload.size(application, priority),
          wanted[application * ASKS + priority],
          true);
    }
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    int application = container.application() - 1;
    lastSeen[application] = number;
    Audit.check(--wanted[application * ASKS + container.priority()] >= 0, "no grant is extra");
    tasks.add(container.node(), application, container.priority(), container.sequence());
    if (signed) {
      sign(container);
    }
    return true;
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    int application = container.application() - 1;
    lastSeen[application] = number;
    wanted[application * ASKS + container.priority()]++;
    prioritiesToAsk |= 1 << container.priority();
    return true;
  }

  private void sign(ContainerView container) {
    amounts[Amounts.MEMORY] = container.resource(Amounts.MEMORY);
    amounts[Amounts.VCORES] = container.resource(Amounts.VCORES);
    tokenSequence = container.sequence();
    tokenLength =
        signer.sign(
            owners[container.application() - 1],
            nodeIds[container.node()],
            tokenSequence,
            container.priority(),
            container.requestId(),
            amounts,
            false,
            Workload.CLUSTER_TIMESTAMP + container.startDeadline(),
            token,
            0);
  }

  @Override
  long usedVcores() {
    return scheduler.queues().get(0).used().get(Amounts.VCORES);
  }

  @Override
  long waiting() {
    long waiting = Arrays.stream(wanted).asLongStream().sum();
    Audit.check(
        workload.pressure == Pressure.BACKLOG || waiting == 0, "asks are granted on arrival");
    return waiting;
  }

  @Override
  void verifyToken() {
    ContainerToken verified = ContainerToken.verify(Arrays.copyOf(token, tokenLength), keys);
    Audit.check(verified.containerId().id() == tokenSequence, "a token names its container");
  }

  @Override
  long steps() {
    return scheduler.steps();
  }
}
