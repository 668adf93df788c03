package dev.heddle.core;

import dev.heddle.spi.policy.Policy;

/** The tables and indexes that the parts of the scheduler share. */
final class State {
  final int types;
  final Timeouts timeouts;
  final SchedulerListener listener;
  final Steps steps = new Steps();
  final Timers timers = new Timers();
  final Locations locations = new Locations();
  final AskTable asks = new AskTable();
  final Places places = new Places(asks, locations);
  final NodeTable nodes;
  final ContainerTable containers;
  final ContainerView view;
  final Totals totals;
  final Shapes shapes;
  final FitIndex fit;
  final DemandTree tree;
  final LocalityWaits waits;

  State(int types, Timeouts timeouts, Policy policy, SchedulerListener listener) {
    this.types = types;
    this.timeouts = timeouts;
    this.listener = listener;
    nodes = new NodeTable(types);
    containers = new ContainerTable(types);
    view = new ContainerView(containers);
    totals = new Totals(types);
    shapes = new Shapes(types);
    fit = new FitIndex(nodes, shapes, steps, types);
    tree = new DemandTree(policy, totals, shapes, asks, steps);
    waits = new LocalityWaits(asks, timers, policy);
  }
}
