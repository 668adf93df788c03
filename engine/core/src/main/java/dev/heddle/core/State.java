package dev.heddle.core;

import dev.heddle.spi.policy.Policy;
import java.util.List;

/**
 * The parts of the scheduler, wired together. A part may keep those made before it, and reaches
 * later ones through this object.
 */
final class State {
  final ResourceType[] resources;
  final int types;
  final Timeouts timeouts;
  final SchedulerListener listener;
  final Steps steps = new Steps();
  final Timers timers = new Timers();
  final Locations locations = new Locations();
  final AskTable askTable = new AskTable();
  final Places places = new Places(askTable, locations);
  final Roster.Lines rosterLines = new Roster.Lines();
  final Applications applications = new Applications();
  final Lookahead lookahead = new Lookahead(this);
  final Shapes shapes;
  final NodeTable nodeTable;
  final ContainerTable containerTable;
  final Residents residents;
  final ContainerView view;
  final Advice advice;
  final Partitions partitions;
  final QueueTree queues;
  final DemandTree tree;
  final LocalityWaits waits;
  final Room room;
  final Asks asks;
  final Requests requests;
  final Exclusions exclusions;
  final Placement placement;
  final Offers offers;
  final MasterOutbox masters;
  final NodeOutbox orders;
  final Containers containers;
  final Resizes resizes;
  final Reservations reservations;
  final Gangs gangs;
  final Entitlements entitlements;
  final Admission admission;
  final Planner planner;
  final Nodes nodes;
  final Attempts attempts;
  final Memberships memberships;
  final Renewal renewal;
  final Adoption adoption;

  State(
      List<ResourceType> resources,
      Timeouts timeouts,
      Holding holding,
      Policy policy,
      SchedulerListener listener) {
    this.resources = resources.toArray(ResourceType[]::new);
    this.types = resources.size();
    this.timeouts = timeouts;
    this.listener = listener;
    shapes = new Shapes(types, timers);
    nodeTable = new NodeTable(types);
    containerTable = new ContainerTable(shapes);
    residents = new Residents(containerTable, steps);
    view = new ContainerView(containerTable, timeouts.unstartedExpiry());
    advice = new Advice(this, policy);
    partitions = new Partitions(this);
    queues = new QueueTree(this);
    tree = new DemandTree(this);
    waits = new LocalityWaits(askTable, timers, advice);
    room = new Room(this);
    asks = new Asks(this);
    requests = new Requests(this);
    exclusions = new Exclusions(this);
    placement = new Placement(this);
    offers = new Offers(this);
    masters = new MasterOutbox(this);
    orders = new NodeOutbox(this);
    containers = new Containers(this);
    resizes = new Resizes(this);
    adoption = new Adoption(this);
    reservations = new Reservations(this, holding);
    gangs = new Gangs(this, holding);
    entitlements = new Entitlements(this);
    admission = new Admission(this);
    planner = new Planner(this);
    nodes = new Nodes(this);
    attempts = new Attempts(this);
    memberships = new Memberships(this);
    renewal = new Renewal(this);
    queues.update(policy.queues());
  }

  Application applicationOfAsk(int ask) {
    return applications.get(askTable.application(ask));
  }

  Claim claimOfAsk(int ask) {
    return applicationOfAsk(ask).claim(askTable.partition(ask));
  }

  long[] sizeOfAsk(int ask) {
    return shapes.size(askTable.shape(ask));
  }

  Application applicationOfContainer(int container) {
    return applications.get(containerTable.application(container));
  }

  /** A container is charged to its node's partition, whichever one it was asked of. */
  Claim claimOfContainer(int container) {
    return applicationOfContainer(container)
        .claim(nodeTable.partition(containerTable.node(container)));
  }
}
