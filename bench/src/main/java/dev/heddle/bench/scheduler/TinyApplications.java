package dev.heddle.bench.scheduler;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.IntArrayList;

/**
 * Five applications for each node, each of which is admitted, gets a master, runs two tasks and
 * ends. Another then takes its place in the same queue, or the masters of the slowest queues would
 * come to fill them, and nothing there could run.
 */
final class TinyApplications extends HardCluster {
  private static final int PER_NODE = 5;
  private static final int TASKS = 2;
  private static final long[] MASTER = {1024, 1};

  /** By application number. */
  private final Int2IntHashMap tasksLeft = new Int2IntHashMap(-1);

  private final Int2IntHashMap models = new Int2IntHashMap(-1);

  // What has happened inside a call of the scheduler's, and is acted on after it.
  private final IntArrayList placedMasters = new IntArrayList();
  private final IntArrayList done = new IntArrayList();

  private final String[] users;
  private int submitted;
  private int masters;

  TinyApplications(int nodes, boolean fair) throws IOException {
    super(Workload.hard(nodes), fair, PLAIN_TYPES, Map.of());
    users = new String[workload.applications];
    Arrays.setAll(users, workload::userOf);
  }

  @Override
  void submitAll() {
    while (submitted < PER_NODE * workload.nodes) {
      submit(submitted % workload.applications);
    }
  }

  /** Masters act as soon as they hear. */
  @Override
  void heartbeat(int application) {}

  @Override
  void ask(int application) {
    long[] size = workload.size(0, application % Workload.ASKS);
    scheduler.request(application + 1, 0, 0, Scheduler.ANYWHERE, size, TASKS, true);
  }

  @Override
  void seen(int applicationNumber, long notice) {}

  @Override
  void scheduleAndPush() {
    super.scheduleAndPush();
    while (!placedMasters.isEmpty() || !done.isEmpty()) {
      while (!placedMasters.isEmpty()) {
        int node = placedMasters.popInt();
        int number = placedMasters.popInt();
        Audit.check(scheduler.containerStarted(node, number, ATTEMPT, 1), "a master is known");
        ask(number - 1);
      }
      while (!done.isEmpty()) {
        int number = done.popInt();
        scheduler.removeApplication(number);
        masters--;
        submit(models.remove(number));
      }
      super.scheduleAndPush();
    }
  }

  @Override
  public void containerGranted(ContainerView container) {
    if (container.isMaster()) {
      placedMasters.addInt(container.application());
      placedMasters.addInt(container.node());
      masters++;
    }
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    int left = tasksLeft.remove(container.application()) - 1;
    if (left == 0) {
      done.addInt(container.application());
    } else {
      tasksLeft.put(container.application(), left);
    }
    return true;
  }

  @Override
  int[] applications() {
    return tasksLeft.keySet().stream().mapToInt(Integer::intValue).toArray();
  }

  @Override
  int modelOf(int applicationNumber) {
    return models.get(applicationNumber);
  }

  @Override
  int masters() {
    return masters;
  }

  @Override
  void checkHardship(double fill) {
    int live = PER_NODE * workload.nodes;
    Audit.check(scheduler.census().applications() == live, "ended applications are forgotten");
    Audit.check(submitted - live > ended / (2 * (TASKS + 1)), "applications keep ending");
  }

  private void submit(int like) {
    models.put(++submitted, like);
    scheduler.addApplication(submitted, users[like], workload.leafOf(like).path(), 0, "");
    scheduler.startAttempt(submitted, ATTEMPT, MASTER);
    tasksLeft.put(submitted, TASKS);
  }
}
