package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.Config;
import dev.heddle.nodemanager.RelayDaemon;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.Subject;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tries every route of each daemon as everyone, against the table in {@code routes.txt}. */
class RouteTableTest {
  private static final String TABLE = "engine/cli/src/test/resources/routes.txt";

  private static GuardedCluster cluster;
  private static GuardedCluster.Running running;
  private static RelayDaemon relay;
  private static String relayAddress;
  private static Container container;
  private static ApplicationId others;

  /** Beside these, the operator opens every route; and no route opens to a bad credential. */
  private static final Map<String, Set<String>> OPENS_TO =
      Map.of(
          "anyone", Set.of(),
          "operator", Set.of(),
          "administrators", Set.of("boss"),
          "users", Set.of("ada", "bob", "vic", "moe", "boss"),
          "viewers", Set.of("ada", "vic", "moe", "boss"),
          "modifiers", Set.of("ada", "moe", "boss"),
          "owner", Set.of("ada"),
          "monitor", Set.of("monitor"),
          "attempt", Set.of("own attempt"));

  private record Row(String daemon, String route, List<String> opensTo, String body) {
    Object address() {
      return switch (daemon) {
        case "rm" -> cluster.manager.httpAddress();
        case "nm" -> cluster.node.id();
        default -> relayAddress;
      };
    }

    @Override
    public String toString() {
      return daemon + " " + route;
    }
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    cluster = new GuardedCluster(folder, "yarn.admin.acl= staff");
    relayAddress = Sandbox.freeAddress();
    Map<String, String> ports =
        Map.of("heddle.relay.address", "127.0.0.1:0", "heddle.relay.webapp.address", relayAddress);
    relay = RelayDaemon.start(Config.load(cluster.conf, ports), cluster.keys);
    running = cluster.run("ada", app -> app.viewAcl("cy readers").modifyAcl("moe"));
    container = running.start("echo hello");
    others = cluster.submit("bob", app -> app);
  }

  @AfterAll
  static void stop() {
    relay.close();
    cluster.close();
  }

  static List<Row> rows() throws IOException {
    return Files.readAllLines(Sandbox.ROOT.resolve(TABLE)).stream()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> (line + " ").split(" +", 5))
        .map(
            cell ->
                new Row(cell[0], cell[1] + " " + cell[2], List.of(cell[3].split(",", -1)), cell[4]))
        .toList();
  }

  @Test
  void theTableHasEveryRoute() throws IOException {
    List<String> served = new ArrayList<>();
    for (String daemon : List.of("rm", "nm", "relay")) {
      String address = new Row(daemon, "", List.of(), "").address().toString();
      new HttpCaller(daemon, address, cluster.keys.clusterCredential())
          .get("/ws/v1/routes", json -> json.strings("routes"))
          .forEach(route -> served.add(daemon + " " + route));
    }
    List<String> listed = rows().stream().map(Row::toString).toList();
    assertThat(served.stream().filter(route -> !listed.contains(route)))
        .as("Give each of these routes a line in %s, whose head explains the columns", TABLE)
        .isEmpty();
    assertThat(listed.stream().filter(route -> !served.contains(route)))
        .as("Remove these from %s", TABLE)
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("rows")
  void aRouteOpensOnlyAsTheTableSays(Row row) {
    SoftAssertions softly = new SoftAssertions();
    boolean open = row.opensTo().contains("anyone");
    badCredentials()
        .forEach(
            (who, headers) ->
                softly
                    .assertThat(call(row, headers).statusCode() == 401)
                    .as("%s refuses %s", row, who)
                    .isEqualTo(!open));
    Set<String> allowed = new HashSet<>();
    row.opensTo().forEach(kind -> allowed.addAll(OPENS_TO.getOrDefault(kind, Set.of())));
    goodCredentials()
        .forEach(
            (who, headers) -> {
              HttpResponse<String> answer = call(row, headers);
              boolean refused =
                  answer.statusCode() == 403 || answer.body().contains("\"FORBIDDEN\"");
              softly.assertThat(answer.statusCode()).as("%s for %s", row, who).isNotIn(401, 500);
              softly
                  .assertThat(!refused)
                  .as("%s opens to %s: %s", row, who, answer.body())
                  .isEqualTo(open || allowed.contains(who));
            });
    List<String> cookie = cookie(page("boss", Long.MAX_VALUE >> 25), row);
    int status = call(row, cookie).statusCode();
    softly
        .assertThat(status != 403 && status != 401)
        .as("%s opens to an administrator's cookie", row)
        .isEqualTo(open || (allowed.contains("boss") && !row.opensTo().contains("no-cookie")));
    softly
        .assertThat(call(row, cookie(page("boss", 1), row)).statusCode() == 401)
        .as("%s refuses an expired cookie", row)
        .isEqualTo(!open);
    softly.assertAll();
  }

  private static Map<String, List<String>> badCredentials() {
    ClusterKeys foreign = ClusterKeys.of("another cluster's secret".getBytes(UTF_8));
    String bob = cluster.token("bob");
    String ada = cluster.token("ada");
    String expired = cluster.keys.userToken("ada", Instant.now().minusSeconds(1)).text();
    return Map.of(
        "no credential", List.of(),
        "nonsense", bearer("sesame"),
        "another cluster's operator", bearer(foreign.clusterCredential().text()),
        "another cluster's user",
            bearer(foreign.userToken("ada", Instant.now().plusSeconds(999)).text()),
        "another cluster's attempt",
            bearer(foreign.attemptCredential(container.id().attemptId()).text()),
        "an unknown key", bearer(cluster.keys.clusterCredential(2).text()),
        "an expired token", bearer(expired),
        "a prolonged token", bearer(withProofOf(expired, ada)),
        "a relabelled token", bearer(withProofOf(bob, ada)),
        "a cookie as a token", bearer(page("ada", Long.MAX_VALUE >> 25)));
  }

  private static Map<String, List<String>> goodCredentials() {
    Map<String, List<String>> callers = new LinkedHashMap<>();
    OPENS_TO.get("users").forEach(user -> callers.put(user, bearer(cluster.token(user))));
    callers.put(
        "own attempt", bearer(cluster.keys.attemptCredential(container.id().attemptId()).text()));
    callers.put(
        "another's attempt",
        bearer(cluster.keys.attemptCredential(new AttemptId(others, 1)).text()));
    callers.put("monitor", bearer(cluster.keys.issue(1, Subject.MONITOR).text()));
    return callers;
  }

  /** Each call claims to be the owner's, which must count for nothing. */
  private static HttpResponse<String> call(Row row, List<String> headers) {
    String token = "&token=" + cluster.token("bob");
    return cluster.call(
        row.address(),
        fill(row.route()) + "?user.name=ada" + token,
        fill(row.body()).strip(),
        headers);
  }

  private static String fill(String text) {
    return text.replace("{app}", running.id().toString())
        .replace("{attempt}", container.id().attemptId().toString())
        .replaceAll("\\{(container|id)}", container.id().toString())
        .replace("{node}", cluster.node.id().toString())
        .replaceAll("\\{(\\w+|\\*)}", "stdout");
  }

  private static String withProofOf(String proven, String claimed) {
    return claimed.substring(0, claimed.lastIndexOf('.'))
        + proven.substring(proven.lastIndexOf('.'));
  }

  private static String page(String user, long expiry) {
    return cluster.keys.issue(1, new Subject.User(user, expiry, true)).text();
  }

  private static List<String> cookie(String value, Row row) {
    String address = row.address().toString();
    return List.of(
        "Cookie",
        "heddle-" + address.split(":", -1)[1] + "=" + value,
        "Origin",
        "http://" + address);
  }

  private static List<String> bearer(String text) {
    return List.of("Authorization", "Bearer " + text);
  }
}
