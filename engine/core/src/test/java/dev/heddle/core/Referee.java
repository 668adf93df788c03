package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.core.Model.App;
import dev.heddle.core.Model.Ask;
import dev.heddle.core.Model.Container;
import dev.heddle.core.Model.Node;
import dev.heddle.core.Model.Notice;
import dev.heddle.spi.policy.QueueView;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Checks each of the scheduler's events against the model, and then applies it there. */
final class Referee implements SchedulerListener {
  private final Model model;
  private final Timeouts timeouts;

  /** A digest of every grant. */
  long history;

  int grants;
  int localGrants;

  /**
   * Set while several commands may be pending. Nodes that gained room then take turns, so a grant
   * is the best for its node rather than for the whole cluster.
   */
  boolean batched;

  Referee(Model model, Timeouts timeouts) {
    this.model = model;
    this.timeouts = timeouts;
  }

  @Override
  public void containerGranted(ContainerView view) {
    App app = model.apps.get(view.application());
    Node node = model.nodes.get(view.node());
    Ask ask =
        view.isMaster()
            ? app.masterAsk
            : app.asks.get(List.of((long) view.priority(), view.requestId()));
    Collection<Node> among = batched ? List.of(node) : model.nodes.values();
    assertThat(ask).as("the ask granted").isNotNull().isSameAs(model.bestGrantable(among));
    int locality = model.locality(ask, node);
    assertThat(locality).as("locality of %s", ask).isEqualTo(model.bestLocality(ask, among));
    assertThat(view.attempt()).isEqualTo(app.attempt);
    assertThat(view.sequence()).isEqualTo(++app.lastSequence);
    for (int type = 0; type < ask.size.length; type++) {
      assertThat(view.resource(type)).isEqualTo(ask.size[type]);
    }

    Container container = new Container();
    container.app = app;
    container.attempt = app.attempt;
    container.sequence = view.sequence();
    container.node = node;
    container.size = ask.size;
    container.grantedAt = model.now;
    container.master = view.isMaster();
    model.containers.add(container);
    node.containers.add(container);
    if (container.master) {
      app.masterAsk = null;
      app.formerMasterNodes.add(node.handle);
    } else {
      Notice notice = new Notice();
      notice.container = container;
      notice.ask = ask;
      notice.lowered = Stream.of("*", node.host, node.rack).filter(ask::wants).toList();
      app.notices.add(notice);
      model.add(ask, notice.lowered, -1);
    }
    grants++;
    localGrants += locality > 1 ? 1 : 0;
    history = history * 31 + List.of(app.number, ask.priority, node.handle).hashCode();
  }

  @Override
  public void containerCompleted(ContainerView view) {
    Container container = find(view);
    model.withdrawIfUnsent(container);
    model.containers.remove(container);
    container.node.containers.remove(container);
    if (container.known) {
      Notice notice = new Notice();
      notice.container = container;
      container.app.notices.add(notice);
    }
  }

  @Override
  public void nodeSuspected(int node) {
    assertThat(silence(model.nodes.get(node))).isGreaterThanOrEqualTo(timeouts.nodeSuspect());
    model.nodes.get(node).suspect = true;
  }

  @Override
  public void nodeRecovered(int node) {
    assertThat(silence(model.nodes.get(node))).isZero();
    model.nodes.get(node).suspect = false;
  }

  @Override
  public void nodeExpired(int node) {
    Node lost = model.nodes.remove(node);
    assertThat(silence(lost)).isGreaterThanOrEqualTo(timeouts.nodeExpiry());
    assertThat(lost.containers).isEmpty();
  }

  /** Drains up to a number of an application's notices, as a link with little room would. */
  void drainNotices(Scheduler scheduler, App app, int room) {
    List<Notice> unsent = app.notices.stream().filter(notice -> notice.number == 0).toList();
    int[] taken = {0};
    var sink =
        new NoticeSink() {
          @Override
          public boolean granted(long number, ContainerView view, boolean host, boolean rack) {
            Notice notice = unsent.get(taken[0]);
            assertThat(notice.ask).isNotNull();
            assertThat(host).isEqualTo(notice.lowered.contains(notice.container.node.host));
            assertThat(rack).isEqualTo(notice.lowered.contains(notice.container.node.rack));
            return take(number, view);
          }

          @Override
          public boolean completed(long number, ContainerView view) {
            assertThat(unsent.get(taken[0]).ask).isNull();
            assertThat(view.diagnostics()).isNotEmpty();
            return take(number, view);
          }

          private boolean take(long number, ContainerView view) {
            if (taken[0] == room) {
              return false;
            }
            Notice notice = unsent.get(taken[0]++);
            assertThat(view.sequence()).isEqualTo(notice.container.sequence);
            assertThat(number).isGreaterThan(app.lastNoticeNumber);
            notice.number = number;
            notice.container.known = true;
            app.lastNoticeNumber = number;
            return true;
          }
        };
    assertThat(scheduler.drainNotices(app.number, sink)).isEqualTo(unsent.size() <= room);
    assertThat(taken[0]).isEqualTo(Math.min(room, unsent.size()));
  }

  void drainOrders(Scheduler scheduler) {
    for (int node; (node = scheduler.pollNodeWithOrders()) != Scheduler.NONE; ) {
      assertThat(scheduler.drainOrders(node, (view, reason) -> false)).isFalse();
      scheduler.drainOrders(
          node,
          (view, reason) -> {
            Container container = find(view);
            assertThat(reason).isEqualTo(container.stopping);
            assertThat(container.orderSent).isFalse();
            container.orderSent = true;
            return true;
          });
    }
    assertThat(model.containers).allMatch(c -> c.orderSent == (c.stopping != null));
  }

  void checkAtRest(Scheduler scheduler) {
    assertThat(model.bestGrantable(model.nodes.values())).as("left waiting").isNull();
    for (Node node : model.nodes.values()) {
      assertThat(node.suspect).isEqualTo(silence(node) >= timeouts.nodeSuspect());
      assertThat(silence(node)).isLessThan(timeouts.nodeExpiry());
    }
    int lastType = model.policy.frozen.length - 1;
    for (QueueView queue : scheduler.queues()) {
      assertThat(queue.used().get(0)).isEqualTo(model.used(queue.path(), 0));
      assertThat(queue.used().get(lastType)).isEqualTo(model.used(queue.path(), lastType));
    }
    long memory = model.nodes.values().stream().mapToLong(node -> node.capacity[0]).sum();
    assertThat(Math.abs(model.policy.frozen[0] - memory) * 100)
        .isLessThanOrEqualTo(model.policy.frozen[0]);
    assertThat(scheduler.census()).isEqualTo(expectedCensus());
  }

  void checkHeadroom(Scheduler scheduler, App app) {
    long free =
        model.nodes.values().stream()
            .filter(node -> !node.suspect && !model.blacklisted(app, node))
            .mapToLong(node -> model.free(node, 0))
            .sum();
    double share = model.userShare(app);
    if (Double.isFinite(share)) {
      long held = model.usedBy(app.queue, app.user, 0);
      free = Math.min(free, Math.max(0, Math.round(share * model.policy.frozen[0]) - held));
    }
    assertThat(scheduler.headroom(app.number, 0)).isEqualTo(Math.min(free, model.quota(app, 0)));
  }

  private Census expectedCensus() {
    int apps = 0;
    int containers = model.containers.size();
    int asks = 0;
    int places = 0;
    Set<String> locations = new HashSet<>();
    model.nodes.values().forEach(node -> locations.addAll(List.of(node.host, node.rack)));
    for (App app : model.apps.values()) {
      apps += !app.removed || model.containers.stream().anyMatch(c -> c.app == app) ? 1 : 0;
      containers += (int) app.notices.stream().filter(n -> n.ask == null && n.number == 0).count();
      asks += app.masterAsk == null ? 0 : 1;
      locations.addAll(app.blacklist);
      for (Ask ask : app.asks.values()) {
        Set<String> rows = new HashSet<>(ask.counts.keySet().stream().filter(ask::wants).toList());
        app.notices.stream().filter(n -> n.ask == ask).forEach(n -> rows.addAll(n.lowered));
        asks += rows.isEmpty() ? 0 : 1;
        rows.remove("*");
        places += rows.size();
        locations.addAll(rows);
      }
    }
    return new Census(model.nodes.size(), apps, containers, asks, places, locations.size());
  }

  private long silence(Node node) {
    return model.now - node.lastHeard;
  }

  private Container find(ContainerView view) {
    return model.nodes.get(view.node()).containers.stream()
        .filter(c -> c.app.number == view.application() && c.attempt == view.attempt())
        .filter(c -> c.sequence == view.sequence())
        .findFirst()
        .orElseThrow();
  }
}
