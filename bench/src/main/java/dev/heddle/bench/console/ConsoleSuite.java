package dev.heddle.bench.console;

import dev.heddle.bench.fabric.Daemons;
import dev.heddle.bench.fabric.Fleet;
import dev.heddle.bench.fabric.LoadGenerator;
import dev.heddle.bench.fabric.Target;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.transport.DriverFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.openjdk.jmh.runner.RunnerException;

/** Times the console's pages and the list routes on a large, busy cluster. */
public final class ConsoleSuite {
  private static final String WATCHER = "watcher";
  private static final int CONTAINERS_PER_NODE = 10;
  private static final int ASK = 16;

  /** Containers a second, while the routes are timed. */
  private static final int RATE = 10_000;

  /** More than the machine can do. The masters ask only as fast as they are answered. */
  private static final int MOST_RATE = 400_000;

  /**
   * The size of a run.
   *
   * @param applications half of which run, and half have ended
   * @param calls to each route, after as many to warm it up
   * @param pairs of turns, one with polling and one without
   */
  record Scale(int nodes, int applications, int calls, int pairs, Duration turn) {}

  private ConsoleSuite() {}

  /** Runs the checkout's own {@code heddle}. */
  public static Map<String, Double> run(boolean quick) throws RunnerException {
    Scale scale =
        new Scale(
            10_000, 10_000, quick ? 9 : 41, quick ? 7 : 21, Duration.ofSeconds(quick ? 2 : 4));
    try {
      Path folder =
          Files.createTempDirectory(Files.createDirectories(Path.of("bench/target")), "console");
      System.err.println("The ResourceManager's log is in " + folder);
      return run(scale, List.of(Path.of("heddle").toAbsolutePath().toString()), folder);
    } catch (IOException
        | UncheckedIOException
        | InterruptedException
        | IllegalStateException
        | HeddleException e) {
      throw new RunnerException(String.valueOf(e.getMessage()));
    }
  }

  static Map<String, Double> run(Scale scale, List<String> heddle, Path folder)
      throws IOException, InterruptedException {
    List<String> queues = IntStream.range(0, 20).mapToObj(i -> "q" + i).toList();
    int running = scale.applications / 2;
    Fleet fleet =
        new Fleet(scale.nodes, 0, 8, running, CONTAINERS_PER_NODE * scale.nodes, ASK, queues);
    Map<String, Double> figures = new LinkedHashMap<>();
    try (Daemons daemons = new Daemons(heddle, folder)) {
      Path conf =
          daemons.configure(
              fleet,
              Map.of(
                  SecuritySettings.ADMINISTRATORS.key(),
                  WATCHER,
                  ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(),
                  Integer.toString(scale.applications)));
      Process manager = daemons.startManager(conf);
      Target target = new Target(conf);
      // Not the operator, so that each application of a list is held against the access lists.
      String token =
          ClusterAccess.keys(Config.load(conf, Map.of()))
              .userToken(WATCHER, Instant.now().plus(Duration.ofDays(1)))
              .text();
      Watcher watcher = new Watcher(target.httpAddress(), token);
      System.err.println(
          "Making " + scale.applications + " applications and " + scale.nodes + " nodes");
      target.submitBrief(scale.applications - running, queues.get(0));

      try (LoadGenerator load = new LoadGenerator(target, fleet, new InetSocketAddress(0))) {
        load.start();
        load.warmUp(RATE, Duration.ZERO);
        List<Route> routes = routes(watcher, scale);
        routes.forEach(route -> watcher.time(route, scale.calls));

        System.err.println("Timing the routes");
        timeRoutes(watcher, routes, scale.calls, figures);

        System.err.println("Measuring what polling costs");
        load.warmUp(MOST_RATE, scale.turn.multipliedBy(3));
        new PollingCost(load, target, manager.pid())
            .measure(watcher, routes, scale.pairs, scale.turn, figures);
        load.settle();
      }
    }
    DriverFolder.sweep();
    return figures;
  }

  private static List<Route> routes(Watcher watcher, Scale scale) {
    JsonObject busiest = watcher.json("/ui/api/apps?sort=containers").objects("apps").get(0);
    String app = busiest.string("id");
    String node = watcher.json("/ui/api/apps/" + app).objects("containers").get(0).string("nodeId");
    return Route.all(scale.nodes, scale.applications, app, node);
  }

  private static void timeRoutes(
      Watcher watcher, List<Route> routes, int calls, Map<String, Double> figures) {
    double slowestRoute = 0;
    double slowestCall = 0;
    for (Route route : routes) {
      double[] millis = watcher.time(route, calls);
      figures.put(route.name() + "Millis", millis[calls / 2]);
      slowestRoute = Math.max(slowestRoute, millis[calls / 2]);
      slowestCall = Math.max(slowestCall, millis[calls - 1]);
    }
    figures.put("slowestRouteMillis", slowestRoute);
    figures.put("slowestCallMillis", slowestCall);
  }
}
