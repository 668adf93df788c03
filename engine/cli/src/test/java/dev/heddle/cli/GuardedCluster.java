package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.PlacementSettings;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManager;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodySubscriber;
import java.net.http.HttpResponse.BodySubscribers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A cluster with a secret: real daemons in this process, and calls to them as anyone at all. */
final class GuardedCluster implements AutoCloseable {
  static final String CLUSTER = "/ws/v1/cluster";

  final Path conf;
  final Path secret;
  final ClusterKeys keys;
  final ResourceManager manager;
  final NodeManager node;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final List<MasterClient> masters = new ArrayList<>();

  /** An unmanaged application whose master has registered. */
  record Running(ApplicationId id, MasterClient master) {
    Container obtain() throws InterruptedException {
      master.requestMore(ResourceRequest.of(Resource.of(256, 1), 1));
      while (true) {
        List<Container> granted = master.allocate(Duration.ofMinutes(1)).granted();
        if (!granted.isEmpty()) {
          return granted.get(0);
        }
      }
    }

    Container start(String script) throws InterruptedException {
      Container container = obtain();
      master.nodes().start(container, LaunchContext.of("sh", "-c", script));
      return container;
    }
  }

  /** Each setting is {@code key=value}. */
  GuardedCluster(Path folder, String... more) throws IOException, InterruptedException {
    conf = Files.createDirectories(folder.resolve("conf"));
    secret = folder.resolve("secret");
    SecretFiles.write(secret, "a secret that only tests know");
    Map<String, String> settings = new HashMap<>();
    Stream.concat(
            Stream.of(
                "heddle.cluster.secret-file=" + secret,
                "hadoop.tmp.dir=" + folder.resolve("state"),
                "yarn.resourcemanager.webapp.address=127.0.0.1:0",
                "yarn.resourcemanager.resource-tracker.address=127.0.0.1:0",
                "heddle.resourcemanager.relay.address=127.0.0.1:0",
                "yarn.nodemanager.webapp.address=127.0.0.1:0",
                "yarn.nodemanager.resource.memory-mb=16384",
                "yarn.nodemanager.resource.cpu-vcores=16",
                "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms=30000",
                ContainerSettings.RUN_AS_SUBMITTER + "=false",
                PlacementSettings.STATIC_GROUPS
                    + "=ada=;bob=;cy=;vic=readers;moe=;boss=staff;dr.who="),
            Stream.of(more))
        .forEach(pair -> settings.put(pair.split("=", 2)[0], pair.split("=", 2)[1]));
    Config.defaults().with(settings).writeTo(conf);
    Config config = Config.load(conf, Map.of());
    keys = ClusterAccess.keys(config);
    manager = ResourceManager.start(config, keys);
    settings.put("yarn.resourcemanager.webapp.address", manager.httpAddress().toString());
    settings.put("yarn.resourcemanager.resource-tracker.address", manager.nodeAddress().toString());
    Config.defaults().with(settings).writeTo(conf);
    config = Config.load(conf, Map.of());
    node = NodeManager.start(config, ClusterAccess.keys(config), Clock.systemUTC());
    node.awaitRegistered(Duration.ofSeconds(90));
  }

  String token(String user) {
    return keys.userToken(user, Instant.now().plus(Duration.ofHours(1))).text();
  }

  ClusterClient as(String user) {
    return ClusterClient.of(manager.httpAddress().toString(), token(user));
  }

  ApplicationId submit(String user, UnaryOperator<Submission.Builder> more) {
    ApplicationId id = as(user).createApplication().id();
    as(user).submit(more.apply(Submission.builder(id).unmanaged(true)).build());
    return id;
  }

  Running run(String user, UnaryOperator<Submission.Builder> more) throws InterruptedException {
    ApplicationId id = submit(user, more);
    MasterClient master = MasterClient.unmanaged(as(user), id);
    masters.add(master);
    master.register();
    return new Running(id, master);
  }

  /**
   * Calls the daemon that has the path.
   *
   * @param request a method, a space and a path
   * @param headers names and values in turn
   */
  HttpResponse<String> call(String request, String body, String... headers) {
    Object daemon = request.contains("/ws/v1/node/") ? node.id() : manager.httpAddress();
    return call(daemon, request, body, List.of(headers));
  }

  HttpResponse<String> call(Object daemon, String request, String body, List<String> headers) {
    String[] parts = request.split(" ", 2);
    HttpRequest.Builder builder =
        HttpRequest.newBuilder(URI.create("http://" + daemon + parts[1]))
            .method(parts[0], HttpRequest.BodyPublishers.ofString(body));
    for (int i = 0; i < headers.size(); i += 2) {
      builder.header(headers.get(i), headers.get(i + 1));
    }
    try {
      return http.send(builder.build(), GuardedCluster::textUnlessEndless);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(request, e);
    }
  }

  /** Hangs up on the event stream at its first bytes. */
  private static BodySubscriber<String> textUnlessEndless(HttpResponse.ResponseInfo answer) {
    if (!answer.headers().allValues("Content-Type").contains("text/event-stream")) {
      return BodySubscribers.ofString(StandardCharsets.UTF_8);
    }
    return BodySubscribers.mapping(
        BodySubscribers.ofLines(StandardCharsets.UTF_8),
        lines -> {
          lines.close();
          return "";
        });
  }

  @Override
  public void close() {
    masters.forEach(MasterClient::close);
    node.close();
    manager.close();
  }
}
