package dev.heddle.simulator;

import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.OrderSink;
import dev.heddle.core.StopReason;
import java.util.ArrayList;
import java.util.List;

/** Holds what the scheduler says until it has returned, and may be sent commands again. */
final class Inbox implements NoticeSink, OrderSink {
  record Grant(int ask, long sequence, int node, Size size) {}

  record Stop(int application, long sequence, int node) {}

  final List<Grant> grants = new ArrayList<>();
  final List<Stop> stops = new ArrayList<>();
  private final Setup setup;

  /** The number of the last notice. */
  long lastSeen;

  Inbox(Setup setup) {
    this.setup = setup;
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean onHost, boolean onRack) {
    grants.add(
        new Grant(
            (int) container.requestId(),
            container.sequence(),
            container.node(),
            setup.sizeOf(container)));
    return seen(number);
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    return seen(number);
  }

  @Override
  public boolean warned(long number, ContainerView container) {
    return seen(number);
  }

  @Override
  public boolean reprieved(long number, ContainerView container) {
    return seen(number);
  }

  @Override
  public boolean stop(ContainerView container, StopReason reason) {
    stops.add(new Stop(container.application(), container.sequence(), container.node()));
    return true;
  }

  private boolean seen(long number) {
    lastSeen = number;
    return true;
  }
}
