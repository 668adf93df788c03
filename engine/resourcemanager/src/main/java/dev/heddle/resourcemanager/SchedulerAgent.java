package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.runtime.AgentThread;
import dev.heddle.runtime.StartException;
import dev.heddle.spi.policy.Policy;
import dev.heddle.transport.Hub;
import java.util.Objects;

/** The duty cycle of the one thread that owns the scheduler, the links and the life cycles. */
final class SchedulerAgent implements AgentThread.Agent {
  /** Some two hundred grants. */
  private static final long STEPS_PER_CYCLE = 20_000;

  private static final int BATCH = 256;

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

  SchedulerAgent(
      Cluster cluster,
      Settings settings,
      Policy policy,
      Hub hub,
      Ledger ledger,
      Commands commands,
      Feed feed,
      MasterLauncher launcher) {
    this.hub = hub;
    this.ledger = ledger;
    this.commands = commands;
    this.feed = feed;
    clock = new Clock(System::nanoTime, settings.nodeHeartbeat());
    agenda = new Agenda(clock);
    try {
      scheduler = new Scheduler(cluster.types.all(), settings.timeouts(), policy, new Events());
    } catch (IllegalArgumentException e) {
      throw new StartException("the policy's queues cannot be used: " + e.getMessage(), e);
    }
    Context context = new Context(cluster, settings, scheduler, ledger, clock, agenda, feed);
    nodes = new Nodes(context);
    applications = new Applications(context, nodes);
    masters = new Masters(context, applications, nodes, launcher);
    links =
        new Links(
            new NodeProtocol(context, nodes),
            new MasterProtocol(context, applications, masters, nodes));
    // Facts commit in order, so nothing is granted in an epoch that has not been committed.
    ledger.append(new Fact.EpochBegan(cluster.timestamp, cluster.epoch), () -> {});
  }

  /** To be used only inside a command. */
  Applications applications() {
    return applications;
  }

  @Override
  public int doWork() {
    clock.tick();
    scheduler.advanceTo(clock.now());
    int work = hub.poll(links) + commands.drain(BATCH) + agenda.runDue(BATCH);
    work += scheduler.schedule(STEPS_PER_CYCLE) ? 0 : 1;
    work += ledger.poll() + sendNews() + sendOrders() + nodes.sendFarewells(BATCH);
    feed.endCycle();
    return work + hub.flush();
  }

  @Override
  public void idle() {
    long wait = Math.min(scheduler.nextDeadline(), agenda.nextDeadline()) - clock.now();
    if (wait > 0) {
      hub.idle(wait);
    }
  }

  @Override
  public void wakeup() {
    hub.wakeup();
  }

  private int sendNews() {
    int done = 0;
    for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; done++) {
      Application application = applications.find(number);
      MasterChannel channel = application == null ? null : application.attempt().channel;
      if (channel != null) {
        channel.hasNews();
      }
    }
    return done;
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
      Node node = nodes.get(container.node());
      application.nodes.add(node);
      feed.granted(container, clock.wall());
      if (container.isMaster()) {
        masters.containerGranted(application.attempt(), node, container);
      }
    }

    @Override
    public void containerStarted(ContainerView container) {
      feed.started(container);
    }

    @Override
    public void containerCompleted(ContainerView container) {
      feed.completed(container, clock.wall());
      if (container.isMaster()) {
        masters.containerCompleted(container);
      }
    }

    @Override
    public void nodeSuspected(int node) {
      nodes.suspected(nodes.get(node));
      masters.nodeSuspected(nodes.get(node));
    }

    @Override
    public void nodeRecovered(int node) {
      nodes.recovered(nodes.get(node));
    }

    @Override
    public void nodeExpired(int node) {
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
