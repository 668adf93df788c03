package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;
import org.agrona.collections.Int2IntHashMap;

/**
 * Changes the size of running containers. Growth is an ask like any other, for the difference and
 * on one node. Shrinking frees nothing until the node has confirmed it.
 */
final class Resizes {
  private final State state;
  private final ContainerTable table;

  /** By container: the shape that it is to have, which is retained. */
  private final Int2IntHashMap targets = new Int2IntHashMap(NONE);

  /** By container: the ask for the room that it needs. */
  private final Int2IntHashMap growths = new Int2IntHashMap(NONE);

  Resizes(State state) {
    this.state = state;
    this.table = state.containerTable;
  }

  /** Replaces any growth that is still waiting; asking for the present size just cancels that. */
  void request(Application application, int container, long[] size) {
    if (table.state(container) != ContainerTable.RUNNING) {
      throw new RefusedException(
          "a container can be resized only while it runs, and one change at a time");
    }
    long[] difference = Vector.sum(size, table.size(container), -1);
    boolean grows = Arrays.stream(difference).anyMatch(amount -> amount > 0);
    boolean shrinks = Arrays.stream(difference).anyMatch(amount -> amount < 0);
    if (grows && shrinks) {
      throw new RefusedException("a resize cannot raise one resource and lower another");
    }
    state.requests.checkRoom(application);
    int target = state.room.shapeOf(size);
    state.shapes.retain(target);
    try {
      int step = grows ? state.room.shapeOf(difference) : NONE;
      cancel(container);
      if (grows || shrinks) {
        state.shapes.retain(target);
        targets.put(container, target);
      }
      if (grows) {
        askToGrow(container, step);
      } else if (shrinks) {
        order(container);
      }
    } finally {
      state.shapes.release(target);
    }
  }

  /** Gives a container the room that has been taken for its growth. */
  void grow(int ask) {
    int container = state.askTable.target(ask);
    Claim claim = state.claimOfAsk(ask);
    reshape(container);
    order(container);
    state.planner.granted(claim, ask);
    growths.remove(container);
    state.askTable.addCount(ask, -1);
    state.asks.settle(claim, ask, true);
    state.listener.containerResized(state.view.of(container));
  }

  long[] orderedSize(int container) {
    return state.shapes.size(targets.get(container)).clone();
  }

  void confirmed(int container) {
    if (table.state(container) != ContainerTable.RESIZE_SENT) {
      return;
    }
    Claim claim = state.claimOfContainer(container);
    long[] freed = Vector.sum(table.size(container), orderedSize(container), -1);
    if (Arrays.stream(freed).anyMatch(amount -> amount != 0)) {
      reshape(container);
      state.room.giveBack(claim, table.node(container), freed);
      state.tree.publish(claim);
      state.planner.wake();
      state.listener.containerResized(state.view.of(container));
    }
    forgetTarget(container);
    table.state(container, ContainerTable.RUNNING);
    state.masters.tell(claim.application, container, Notices.RESIZE);
  }

  void cancel(int container) {
    if (!targets.isEmpty()) {
      int ask = growths.get(container);
      if (ask != NONE) {
        state.asks.cancel(ask);
      }
      forgetTarget(container);
    }
  }

  /** A container's growth has been served or cancelled. */
  void growthEnded(int container) {
    if (growths.remove(container) != NONE) {
      forgetTarget(container);
    }
  }

  private void askToGrow(int container, int step) {
    int ask =
        state.asks.create(
            state.claimOfContainer(container),
            AskTable.GROWTH,
            table.priority(container),
            table.requestId(container),
            step);
    state.askTable.target(ask, container);
    state.askTable.count(ask, 1);
    growths.put(container, ask);
    state.asks.settle(ask);
    state.planner.wake();
  }

  private void reshape(int container) {
    boolean leaving = table.leaving(container);
    state.containers.markLeaving(container, false);
    if (table.isMaster(container)) {
      long[] change = Vector.sum(orderedSize(container), table.size(container), -1);
      state.nodeTable.addHeldByMasters(table.node(container), change, 1);
    }
    table.reshape(container, targets.get(container));
    state.containers.markLeaving(container, leaving);
  }

  private void order(int container) {
    table.state(container, ContainerTable.RESIZE_UNSENT);
    state.orders.add(container);
  }

  private void forgetTarget(int container) {
    int target = targets.remove(container);
    if (target != NONE) {
      state.shapes.release(target);
    }
  }
}
