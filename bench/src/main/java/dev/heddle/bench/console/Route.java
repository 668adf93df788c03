package dev.heddle.bench.console;

import dev.heddle.protocol.internal.JsonObject;
import java.util.List;
import java.util.function.Predicate;

/** A route that is timed, and what shows that its answer is whole. */
record Route(String name, String path, Predicate<JsonObject> isWhole) {
  /**
   * Every page of the console, and the lists of the HTTP API.
   *
   * @param app one that runs, and {@code node} any node
   */
  static List<Route> all(int nodes, int applications, String app, String node) {
    String ui = "/ui/api/";
    String rest = "/ws/v1/cluster/";
    String attempt = app.replace("application", "appattempt") + "_000001";
    Predicate<JsonObject> hasNodes =
        json -> json.object("clusterMetrics").longValue("activeNodes") == nodes;
    Predicate<JsonObject> isPage =
        json -> json.longValue("total") == applications && json.objects("apps").size() == 50;
    Predicate<JsonObject> hasQueues = json -> json.objects("queues").size() > 1;
    return List.of(
        new Route("overviewPage", ui + "overview", hasNodes),
        new Route("queuesPage", ui + "queues", hasQueues),
        new Route("appsPage", ui + "apps", isPage),
        new Route("appsPageSearched", ui + "apps?q=application+root&sort=name&page=40", isPage),
        new Route("appPage", ui + "apps/" + app, json -> !json.objects("containers").isEmpty()),
        new Route(
            "nodesPage",
            ui + "nodes",
            json -> json.objects("racks").stream().mapToInt(Route::nodesOfRack).sum() == nodes),
        new Route("nodePage", ui + "nodes/" + node, json -> json.has("node")),
        new Route(
            "apps",
            rest + "apps",
            json -> json.object("apps").objects("app").size() == applications),
        new Route(
            "nodes", rest + "nodes", json -> json.object("nodes").objects("node").size() == nodes),
        new Route(
            "containers",
            rest + "apps/" + app + "/appattempts/" + attempt + "/containers",
            json -> !json.objects("container").isEmpty()),
        new Route("statistics", rest + "appstatistics", json -> json.has("appStatInfo")),
        new Route("metrics", rest + "metrics", hasNodes),
        new Route("scheduler", rest + "scheduler", json -> json.has("scheduler")),
        new Route("queues", rest + "queues", hasQueues));
  }

  private static int nodesOfRack(JsonObject rack) {
    return rack.fields().get("nodes") instanceof List<?> list ? list.size() : 0;
  }
}
