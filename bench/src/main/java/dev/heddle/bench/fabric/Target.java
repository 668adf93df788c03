package dev.heddle.bench.fabric;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The ResourceManager under load, as its configuration folder describes it. */
public final class Target {
  private static final int SUBMITTERS = 32;

  final ClusterKeys keys;

  private final Config config;
  private final Credential credential;

  public Target(Path configurationFolder) {
    config = Config.load(configurationFolder, Map.of());
    keys = ClusterAccess.keys(config);
    credential = keys.clusterCredential();
  }

  /** The active one's {@code host:port}. */
  public String httpAddress() {
    return HaSettings.addresses(config, ClusterSettings.RM_HTTP_ADDRESS).get(active()).toString();
  }

  /** A bearer token that opens every route. */
  public String token() {
    return credential.text();
  }

  /** Reads its metrics. The function sums the samples whose names and labels start so. */
  public ToDoubleFunction<String> metrics() {
    return scrape()::sum;
  }

  InetSocketAddress hub() {
    return HaSettings.addresses(config, ClusterSettings.RM_AERON_ADDRESS).get(active()).resolve();
  }

  /** Submits applications that nobody will run, and that end after a second. */
  public void submitBrief(int count, String queue) {
    ClusterClient cluster = ClusterClient.of(httpAddress(), token());
    sideBySide(count, index -> submit(cluster, "brief " + index, queue, 1));
  }

  /** Submits an application with an unmanaged master for each of the fleet's. */
  List<AttemptId> submit(Fleet fleet) {
    String address = httpAddress();
    ClusterClient cluster = ClusterClient.of(address, token());
    return sideBySide(
        fleet.masters(),
        index -> {
          String queue = fleet.queues().get(index % fleet.queues().size());
          ApplicationId id = submit(cluster, "load " + index, queue, 0);
          return caller(address)
              .get(ClusterAccess.APPS + "/" + id + "/credential", launched -> new AttemptId(id, 1));
        });
  }

  long containers() {
    return counts().longValue("containersAllocated");
  }

  long nodes() {
    return counts().longValue("activeNodes");
  }

  Scrape scrape() {
    String url = credential.trust().scheme() + "://" + httpAddress() + "/metrics";
    try {
      HttpURLConnection connection =
          (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
      credential.trust().apply(connection);
      connection.setReadTimeout(60_000);
      connection.setRequestProperty("Authorization", "Bearer " + token());
      try (InputStream in = connection.getInputStream()) {
        return new Scrape(new String(in.readAllBytes(), StandardCharsets.UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + url + ": " + e.getMessage(), e);
    }
  }

  private static ApplicationId submit(
      ClusterClient cluster, String name, String queue, long lifetimeSeconds) {
    ApplicationId id = cluster.createApplication().id();
    cluster.submit(
        Submission.builder(id)
            .name(name)
            .queue(queue)
            .unmanaged(true)
            .lifetimeSeconds(lifetimeSeconds)
            .build());
    return id;
  }

  /** So that submissions share the ledger's writes to disk. */
  private static <T> List<T> sideBySide(int count, IntFunction<T> call) {
    ForkJoinPool threads = new ForkJoinPool(SUBMITTERS);
    try {
      return threads
          .submit(() -> IntStream.range(0, count).parallel().mapToObj(call).toList())
          .join();
    } finally {
      threads.shutdownNow();
    }
  }

  private JsonObject counts() {
    return caller(httpAddress())
        .get("/ws/v1/cluster/metrics", json -> json.object("clusterMetrics"));
  }

  private int active() {
    var addresses = HaSettings.addresses(config, ClusterSettings.RM_HTTP_ADDRESS);
    String problem = "none is active";
    for (int i = 0; i < addresses.size(); i++) {
      try {
        if (caller(addresses.get(i).toString())
            .get("/ws/v1/cluster/info", json -> json.object("clusterInfo").string("haState"))
            .equals("ACTIVE")) {
          return i;
        }
      } catch (HeddleException e) {
        problem = e.getMessage();
      }
    }
    throw new IllegalStateException("there is no ResourceManager to load: " + problem);
  }

  private HttpCaller caller(String address) {
    return new HttpCaller("ResourceManager", address, credential);
  }
}
