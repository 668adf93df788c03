package dev.heddle.resourcemanager;

import dev.heddle.config.LoadedPolicy;
import dev.heddle.config.NodeLabel;
import dev.heddle.core.Backlog;
import dev.heddle.core.ContainerView;
import dev.heddle.core.QueueStatus;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.Hub;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The duty cycle of the one thread that owns the scheduler, the links and the life cycles. */
final class SchedulerAgent implements AgentThread.Agent {
  /** A few hundred grants. */
  private static final long STEPS_PER_CYCLE = 20_000;

  private static final int BATCH = 256;
  private static final long HELD_IDLE_MILLIS = 5;

  private static final Logger log = LoggerFactory.getLogger(SchedulerAgent.class);

  final Meters meters = new Meters();

  // To be used only inside a command.
  final Steering steering;
  final Explanations explanations;
  final PolledMasters polled;
  final NodeOverrides overrides;

  private final Hub hub;
  private final Ledger ledger;
  private final Commands commands;
  private final Feed feed;
  private final Clock clock;
  private final Agenda agenda;
  private final Scheduler scheduler;
  private final Nodes nodes;
  private final Applications applications;
  private final Masters masters;
  private final Links links;
  private final News news;
  private final NodeProtocol nodeProtocol;
  private final DeliveredEnds delivered;
  private final Cluster cluster;
  private final Recovery recovery;
  private final Restorer restorer;
  private final Watchdog watchdog;
  private String policyName;
  private String policyFailure = "";

  SchedulerAgent(
      Cluster cluster,
      Settings settings,
      LoadedPolicy policy,
      Hub hub,
      Ledger ledger,
      Commands commands,
      Feed feed,
      MasterLauncher launcher,
      Racks racks,
      Watchdog watchdog) {
    this.watchdog = watchdog;
    policyName = policy.name();
    this.cluster = cluster;
    this.hub = hub;
    this.ledger = ledger;
    this.commands = commands;
    this.feed = feed;
    clock = new Clock(System::nanoTime, settings.nodeHeartbeat());
    agenda = new Agenda(clock);
    watchdog.introduce(policy);
    watchdog.beginWork();
    try {
      scheduler =
          new Scheduler(
              cluster.types.all(),
              settings.timeouts(),
              settings.holding(),
              policy.policy(),
              new Events());
    } catch (RuntimeException | LinkageError e) {
      throw new StartException(
          "the queues of the policy "
              + policyName
              + " cannot be used: "
              + (e instanceof IllegalArgumentException || e instanceof RefusedException
                  ? e.getMessage()
                  : e),
          e);
    } finally {
      watchdog.endWork();
    }
    Context context =
        new Context(cluster, settings, scheduler, ledger, clock, agenda, feed, meters);
    nodes = new Nodes(context);
    applications = new Applications(context, nodes);
    masters = new Masters(context, applications, nodes, launcher);
    recovery = new Recovery(context, applications, nodes);
    restorer = new Restorer(context, applications, nodes);
    steering = new Steering(context, applications, nodes);
    explanations = new Explanations(context, recovery);
    delivered = new DeliveredEnds(cluster, nodes);
    nodeProtocol = new NodeProtocol(context, nodes, racks, applications, recovery, delivered);
    polled = new PolledMasters(context, applications, masters, nodes, explanations);
    overrides = new NodeOverrides(context, nodes);
    links =
        new Links(
            nodeProtocol,
            new MasterProtocol(context, applications, masters, nodes, explanations, recovery));
    news = new News(scheduler, this::tellMaster);
    ledger.onReady(hub::wakeup);
  }

  /** Before its thread starts, and after the labels are declared. */
  void restore(History history) {
    history.drained.forEach(id -> nodes.drain(id, true));
    recovery.await(history.roster, nodeProtocol::open);
    restorer.restore(history);
    meters.setRecovering(!recovery.mayGrant());
  }

  /** To be used only inside a command. */
  Applications applications() {
    return applications;
  }

  /** Inside a command: puts another policy in charge, or refuses it. Returns any warnings. */
  List<String> refresh(LoadedPolicy policy, List<NodeLabel> labels) {
    watchdog.introduce(policy);
    scheduler.refresh(policy.policy());
    policyName = policy.name();
    policyFailure = "";
    List<String> warnings = new ArrayList<>();
    steering.declare(labels, warnings);
    return warnings;
  }

  /** Inside a command. */
  Steering.Queues queues() {
    List<QueueStatus> statuses = scheduler.queueStatuses();
    return new Steering.Queues(policyName, policyFailure, statuses);
  }

  /** Inside a command. */
  Backlog backlog() {
    return scheduler.backlog();
  }

  @Override
  public int doWork() {
    if (!ledger.isLeading()) {
      return 0;
    }
    watchdog.beginWork();
    clock.tick();
    scheduler.advanceTo(clock.now());
    int work = hub.poll(links);
    nodeProtocol.reports.apply();
    work += commands.drain(BATCH) + agenda.runDue(BATCH);
    boolean atRest = !recovery.mayGrant() || scheduler.schedule(STEPS_PER_CYCLE);
    work += (atRest ? 0 : 1) + polled.answerDue(atRest);
    cluster.reserveIds(ledger);
    // While nodes pour back after a restart, their heartbeats queue behind the others' listings.
    if (recovery.isLull()) {
      nodes.recordSuspicions();
    }
    work += ledger.poll() + news.send(clock.now()) + sendOrders() + nodes.sendFarewells(BATCH);
    feed.endCycle();
    watchdog.endWork();
    work += hub.flush() + delivered.file();
    meters.setRecovering(!recovery.mayGrant());
    meters.endCycle(clock.reading(), work, atRest);
    return work;
  }

  @Override
  public void idle() {
    long deadline = Math.min(scheduler.nextDeadline(), agenda.nextDeadline());
    long wait = Math.min(deadline, news.nextDeadline(clock.now())) - clock.now();
    if (!ledger.isLeading()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(HELD_IDLE_MILLIS));
    } else if (!recovery.mayGrant()) {
      // The scheduler's deadlines stay overdue while it is not let to work.
      hub.idle(HELD_IDLE_MILLIS);
    } else if (wait > 0) {
      hub.idle(wait);
    }
  }

  @Override
  public void wakeup() {
    hub.wakeup();
  }

  private void tellMaster(int number) {
    Application application = applications.find(number);
    MasterChannel channel = application == null ? null : application.attempt().channel;
    if (channel != null) {
      channel.hasNews();
    }
  }

  private int sendOrders() {
    int done = 0;
    for (int node; (node = scheduler.pollNodeWithOrders()) != Scheduler.NONE; done++) {
      nodes.get(node).link.drain();
    }
    return done;
  }

  private final class Events implements SchedulerListener {
    @Override
    public void containerGranted(ContainerView container) {
      Application application = live(container.application());
      application.nodes.add(container.node());
      nodes.granted.add(container.node());
      meters.granted.increment();
      feed.granted(container, clock.wall());
      if (container.isMaster()) {
        masters.containerGranted(application.attempt(), nodes.get(container.node()), container);
      }
    }

    @Override
    public void containerAdopted(ContainerView container) {
      feed.granted(container, clock.wall());
      feed.started(container);
    }

    @Override
    public void endDelivered(int handle, int application, int attempt, long serial) {
      Application owner = applications.find(application);
      if (handle != Scheduler.NONE && owner != null) {
        // Hadoop's masters count an end twice if they hear it twice, so theirs do not wait.
        boolean prompt = !(owner.attempt().channel instanceof MasterLink);
        delivered.add(handle, application, attempt, serial, prompt);
      }
    }

    @Override
    public void containerStarted(ContainerView container) {
      meters.started.increment();
      feed.started(container);
    }

    @Override
    public void containerCompleted(ContainerView container) {
      meters.completed.count(container.exitStatus());
      feed.completed(container, clock.wall());
      if (container.isMaster()) {
        masters.containerCompleted(container);
      }
    }

    @Override
    public void containerResized(ContainerView container) {
      feed.resized(container);
    }

    @Override
    public void containerPreempted(ContainerView container, int forApplication) {
      log.debug(
          "Container {} of application {} on {} is preempted for application {}",
          container.sequence(),
          container.application(),
          nodes.get(container.node()).id,
          forApplication);
    }

    @Override
    public void askUnsatisfiable(int application) {
      explanations.flag(live(application));
    }

    @Override
    public void policyFailed(Throwable cause) {
      policyFailure = Texts.cut(cause.toString());
      log.error(
          "The policy {} has FAILED. Until 'heddle queue refresh', applications are served in order of submission under its last limits, and nothing is preempted",
          policyName,
          cause);
    }

    @Override
    public void nodeSuspected(int node) {
      recovery.suspect(nodes.get(node), this::suspect);
    }

    private void suspect(Node node) {
      meters.nodesSuspected.increment();
      nodes.suspected(node);
      masters.nodeSuspected(node);
    }

    @Override
    public void nodeRecovered(int node) {
      nodes.recovered(nodes.get(node));
    }

    @Override
    public void nodeExpired(int node) {
      meters.nodesExpired.increment();
      nodes.expired(nodes.get(node));
    }

    @Override
    public void masterExpired(int application) {
      masters.expired(live(application).attempt());
    }

    private Application live(int number) {
      return Objects.requireNonNull(applications.find(number));
    }
  }
}
