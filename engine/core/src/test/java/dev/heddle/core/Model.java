package dev.heddle.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The scheduler's rules, worked out from scratch for every question, with no index. */
final class Model {
  static final int UNUSABLE = 0;

  static final class Node {
    int handle;
    String host;
    String rack;
    long[] capacity;
    long lastHeard;
    boolean suspect;
    final List<Container> containers = new ArrayList<>();
  }

  static final class App {
    int number;
    String queue;
    String user;
    int attempt;
    long lastSequence;
    boolean running;
    boolean removed;
    long lastNoticeNumber;
    long avoidUntil;
    Ask masterAsk;
    final Map<List<Long>, Ask> asks = new HashMap<>();
    final Set<String> blacklist = new HashSet<>();
    final Set<Integer> formerMasterNodes = new HashSet<>();

    /** Those not yet acknowledged. */
    final List<Notice> notices = new ArrayList<>();
  }

  static final class Ask {
    App app;
    int priority;
    long requestId;
    long[] size;
    long waitingSince = -1;
    final Map<String, Integer> counts = new HashMap<>();
    final Set<String> strict = new HashSet<>();

    boolean wants(String name) {
      return counts.getOrDefault(name, 0) > 0;
    }

    /** Whether the named row can take a grant at its own level. */
    boolean invites(String name) {
      return wants(name) && !strict.contains(name);
    }

    @Override
    public String toString() {
      return "app %d ask %d/%d %s %s strict %s"
          .formatted(app.number, priority, requestId, Arrays.toString(size), counts, strict);
    }
  }

  static final class Container {
    App app;
    int attempt;
    long sequence;
    Node node;
    long[] size;
    long grantedAt;
    boolean master;
    boolean started;
    boolean known;
    StopReason stopping;
    boolean orderSent;
  }

  /** A completion has no ask. The number is 0 until it is sent. */
  static final class Notice {
    long number;
    Container container;
    Ask ask;
    List<String> lowered = List.of();
  }

  final Map<Integer, Node> nodes = new TreeMap<>();
  final Map<Integer, App> apps = new TreeMap<>();
  final List<Container> containers = new ArrayList<>();
  final ScrambledPolicy policy;
  long now;

  Model(ScrambledPolicy policy) {
    this.policy = policy;
  }

  void request(App app, int priority, long id, String name, long[] size, int count, boolean relax) {
    Ask ask = app.asks.computeIfAbsent(List.of((long) priority, id), key -> new Ask());
    ask.app = app;
    ask.priority = priority;
    ask.requestId = id;
    if (count > 0 || ask.size == null) {
      ask.size = size;
    }
    long later = app.notices.stream().filter(n -> n.ask == ask && n.lowered.contains(name)).count();
    ask.counts.put(name, count - (int) later);
    if (relax || !(name.equals("*") || name.startsWith("/"))) {
      ask.strict.remove(name);
    } else {
      ask.strict.add(name);
    }
    restartWaitIfNew(ask);
  }

  void add(Ask ask, List<String> names, int delta) {
    names.forEach(name -> ask.counts.merge(name, delta, Integer::sum));
    restartWaitIfNew(ask);
  }

  private void restartWaitIfNew(Ask ask) {
    if (!ask.wants("*") || !namesAPlace(ask)) {
      ask.waitingSince = -1;
    } else if (ask.waitingSince < 0) {
      ask.waitingSince = now;
    }
  }

  void stop(Container container, StopReason reason) {
    if (container.stopping == null) {
      container.stopping = reason;
      withdrawIfUnsent(container);
    }
  }

  void withdrawIfUnsent(Container container) {
    for (Notice notice : List.copyOf(container.app.notices)) {
      if (notice.container == container && notice.ask != null && notice.number == 0) {
        container.app.notices.remove(notice);
        add(notice.ask, notice.lowered, 1);
      }
    }
  }

  void endAttempt(App app, StopReason reason, boolean spareMaster) {
    app.running = false;
    app.masterAsk = null;
    app.lastNoticeNumber = 0;
    app.asks.clear();
    app.notices.clear();
    app.blacklist.clear();
    for (Container container : containers) {
      if (container.app == app) {
        container.known = false;
        if (!(spareMaster && container.master)) {
          stop(container, reason);
        }
      }
    }
  }

  long free(Node node, int type) {
    return node.capacity[type] - node.containers.stream().mapToLong(c -> c.size[type]).sum();
  }

  long used(String queue, int type) {
    long sum = 0;
    for (Container container : containers) {
      String leaf = container.app.queue;
      // Queue names have one digit, so a prefix of a path is an ancestor.
      sum += leaf.startsWith(queue) ? container.size[type] : 0;
    }
    return sum;
  }

  long quota(App app, int type) {
    long room = Long.MAX_VALUE;
    for (String queue : ancestry(app.queue)) {
      long limit = policy.limit(queue, type);
      if (limit != Long.MAX_VALUE) {
        room = Math.min(room, Math.max(0, limit - used(queue, type)));
      }
    }
    return room;
  }

  long usedBy(String queue, String user, int type) {
    return containers.stream()
        .filter(c -> c.app.queue.equals(queue) && c.app.user.equals(user))
        .mapToLong(c -> c.size[type])
        .sum();
  }

  /** The share of the cluster up to which the application's user is served in its queue. */
  double userShare(App app) {
    List<String> active =
        apps.values().stream()
            .filter(other -> other.queue.equals(app.queue))
            .filter(
                o -> o.masterAsk != null || o.asks.values().stream().anyMatch(a -> a.wants("*")))
            .map(other -> other.user)
            .distinct()
            .toList();
    return policy.userWeight(app.queue, app.user)
        * policy.userLimit(
            active.stream().mapToDouble(user -> policy.userWeight(app.queue, user)).sum(),
            active.stream().mapToLong(user -> usedBy(app.queue, user, 0)).sum());
  }

  boolean blacklisted(App app, Node node) {
    return app.blacklist.contains(node.host) || app.blacklist.contains(node.rack);
  }

  /** 3 on a named host, 2 on a named rack, 1 elsewhere, or {@link #UNUSABLE}. */
  int locality(Ask ask, Node node) {
    App app = ask.app;
    boolean avoided =
        ask == app.masterAsk && now < app.avoidUntil && app.formerMasterNodes.contains(node.handle);
    if (node.suspect || avoided || blacklisted(app, node)) {
      return UNUSABLE;
    }
    for (int type = 0; type < ask.size.length; type++) {
      if (ask.size[type] > free(node, type)) {
        return UNUSABLE;
      }
    }
    if (ask.wants(node.host)) {
      return 3;
    }
    long waited = now - ask.waitingSince;
    boolean hostsPresent = nodes.values().stream().anyMatch(n -> ask.invites(n.host));
    boolean racksPresent = nodes.values().stream().anyMatch(n -> ask.invites(n.rack));
    if (ask.invites(node.rack) && (!hostsPresent || waited >= policy.hostWaitMillis)) {
      return 2;
    }
    boolean waitOver =
        !(hostsPresent || racksPresent) || waited >= policy.hostWaitMillis + policy.rackWaitMillis;
    return ask.invites("*") && waitOver ? 1 : UNUSABLE;
  }

  /** The best-ranked ask within its limits that may have one of these nodes, or null. */
  Ask bestGrantable(Iterable<Node> among) {
    Ask best = null;
    long[] bestRank = null;
    for (App app : apps.values()) {
      for (Ask ask : app.masterAsk != null ? List.of(app.masterAsk) : app.asks.values()) {
        if (ask.wants("*") && bestLocality(ask, among) != UNUSABLE && withinLimits(ask)) {
          long[] rank = rank(ask);
          if (best == null || Arrays.compare(rank, bestRank) < 0) {
            best = ask;
            bestRank = rank;
          }
        }
      }
    }
    return best;
  }

  int bestLocality(Ask ask, Iterable<Node> among) {
    int best = UNUSABLE;
    for (Node node : among) {
      best = Math.max(best, locality(ask, node));
    }
    return best;
  }

  private boolean withinLimits(Ask ask) {
    double share = userShare(ask.app);
    for (int type = 0; type < ask.size.length; type++) {
      long total = policy.frozen[type];
      if (ask.size[type] > quota(ask.app, type)
          || (total > 0 && usedBy(ask.app.queue, ask.app.user, type) > share * total)) {
        return false;
      }
    }
    return true;
  }

  private long[] rank(Ask ask) {
    List<Long> rank = new ArrayList<>();
    for (String queue : ancestry(ask.app.queue)) {
      rank.add(policy.major(queue, used(queue, 0)));
      rank.add((long) queue.hashCode());
    }
    long used = containers.stream().filter(c -> c.app == ask.app).mapToLong(c -> c.size[0]).sum();
    rank.add(policy.major(ask.app.number, used));
    rank.addAll(List.of((long) ask.app.number, (long) ask.priority, ask.requestId));
    return rank.stream().mapToLong(Long::longValue).toArray();
  }

  private static boolean namesAPlace(Ask ask) {
    return ask.counts.keySet().stream().anyMatch(name -> !name.equals("*") && ask.invites(name));
  }

  private static List<String> ancestry(String leaf) {
    List<String> paths = new ArrayList<>();
    for (int end = leaf.indexOf('.'); end >= 0; end = leaf.indexOf('.', end + 1)) {
      paths.add(leaf.substring(0, end));
    }
    paths.add(leaf);
    return paths;
  }
}
