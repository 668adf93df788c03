package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ErrorJson;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.HttpService;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.metrics.Monitored;
import dev.heddle.runtime.metrics.Monitoring;
import dev.heddle.runtime.metrics.Sheet;
import dev.heddle.runtime.metrics.Status;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HTTP server of a ResourceManager that is not active. It sends callers to the one that is. */
final class Standby implements Monitored, AutoCloseable {
  private final HttpService http;
  private final String scheme;
  private volatile @Nullable Address leader;

  Standby(Config config, ClusterKeys keys) {
    scheme = SecuritySettings.usesTls(config) ? "https" : "http";
    http = HttpService.bind("rm-standby", config, ClusterSettings.RM_HTTP_ADDRESS, keys);
    Router router = new Router();
    Reply info =
        Reply.json(
            JsonObject.of(
                "clusterInfo", JsonObject.of("state", "STARTED").put("haState", "STANDBY")));
    // As in YARN, these tell tools which one is active, and so are never redirected.
    for (String path : List.of("/ws/v1/cluster", "/ws/v1/cluster/info")) {
      router.add("GET", path, Router.Access.PUBLIC, call -> info);
    }
    new Monitoring(this).addTo(ScrapeTargets.addTo(router, states -> List.of()));
    // Users' tokens are taken only where there is a guard, and nothing here is any user's own.
    router.guard(call -> CompletableFuture.completedFuture(true));
    router.trustUserNames(config.get(HadoopSettings.ENABLED));
    http.serve(router.otherwise(this::redirect), config.get(ClusterSettings.RM_HOSTNAME));
  }

  /**
   * @param address null while no leader is known
   */
  void follow(@Nullable Address address) {
    leader = address;
  }

  @Override
  public String name() {
    return ManagerMetrics.NAME;
  }

  @Override
  public Set<Status> statuses() {
    return ManagerMetrics.STATUSES;
  }

  @Override
  public Status status() {
    return Status.STANDBY;
  }

  @Override
  public CompletionStage<Consumer<Sheet>> measure() {
    return CompletableFuture.completedFuture(
        sheet -> ManagerMetrics.writeLeaderKnown(sheet, leader != null));
  }

  @Override
  public void close() {
    http.close();
  }

  private Reply redirect(String target) {
    Address to = leader;
    String why =
        "the ResourceManager at %s is a standby, and %s"
            .formatted(
                http.address(),
                to == null
                    ? "none is active yet; that takes two of the three"
                    : "the active one is at " + to);
    Reply reply =
        Reply.json(ErrorJson.write(new HeddleException(HeddleException.Kind.UNAVAILABLE, why)))
            .withHeader(HttpCaller.STANDBY_HEADER, "true");
    if (to == null) {
      return reply.withStatus(503).withHeader("Retry-After", "1");
    }
    String path = target.startsWith("/") ? target : "/";
    return reply.withStatus(307).withHeader("Location", scheme + "://" + to + path);
  }
}
