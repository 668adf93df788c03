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
import java.util.stream.IntStream;

/** The ResourceManager under load, as its configuration folder describes it. */
public final class Target {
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

  InetSocketAddress hub() {
    return HaSettings.addresses(config, ClusterSettings.RM_AERON_ADDRESS).get(active()).resolve();
  }

  /** Submits an application with an unmanaged master for each of the fleet's. */
  List<AttemptId> submit(Fleet fleet) {
    String address = httpAddress();
    ClusterClient cluster = ClusterClient.of(address, token());
    return IntStream.range(0, fleet.masters())
        .parallel()
        .mapToObj(
            index -> {
              ApplicationId id = cluster.createApplication().id();
              String queue = fleet.queues().get(index % fleet.queues().size());
              cluster.submit(
                  Submission.builder(id)
                      .name("load " + index)
                      .queue(queue)
                      .unmanaged(true)
                      .build());
              return caller(address)
                  .get(
                      ClusterAccess.APPS + "/" + id + "/credential",
                      launched -> new AttemptId(id, 1));
            })
        .toList();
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
