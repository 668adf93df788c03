package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.ROOT;
import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the manual and the example rules to what a real cluster shows after some jobs. */
class MonitoringIT {
  private static final Path RULES = ROOT.resolve("engine/dist/conf/prometheus-rules.yml");
  private static final Path RULES_TEST =
      ROOT.resolve("engine/cli/src/test/resources/prometheus-rules-test.yml");
  private static final Path MANUAL = ROOT.resolve("docs/monitoring.md");
  private static final String METRIC = "\\b((?:heddle_[a-z]+|jvm|process)_[a-z_]+)";
  private static final String ODD_QUEUE = "a\"}\\é{";
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  private static Sandbox box;
  private static String token;
  private static String manager;
  private static String node;
  private static String relay;

  @BeforeAll
  static void runSomeJobs(@TempDir Path folder) throws IOException {
    box = new Sandbox(folder);
    box.startCluster(
        "-Dyarn.resourcemanager.scheduler.class=fair",
        "-Dyarn.nodemanager.resource.cpu-vcores=8",
        // So that no node turns suspect on a busy machine.
        "-Dyarn.resourcemanager.nodemanagers.heartbeat-interval-ms=20000",
        "-D" + ClusterSettings.METRICS_QUEUES + "=3");
    box.onCluster("run", "-n", "5", "--memory", "128m", "--queue", ODD_QUEUE, "echo").exits(0);
    box.onCluster("run", "--queue", "team.deep", "false").exits(1);
    relay = Sandbox.freeAddress();
    box.onCluster(
        "relay", "-Dheddle.relay.address=127.0.0.1:0", "-Dheddle.relay.webapp.address=" + relay);
    box.onCluster("token", "--metrics", "--out", "prometheus.token").exits(0);
    token = Files.readString(box.folder.resolve("prometheus.token")).strip();
    manager =
        Config.load(Path.of(box.conf), Map.of()).get(ClusterSettings.RM_HTTP_ADDRESS).toString();
    node = matches("\"targets\":\\[\"([^\"]+)", get(manager + "/metrics/nodes").body()).get(0);
  }

  @AfterAll
  static void stop() {
    box.close();
  }

  @Test
  void theManualAndTheRulesNameWhatExistsAndTheManualNamesItAll() throws IOException {
    String scraped = scrape(manager) + scrape(node) + scrape(relay);
    List<String> families = matches("(?m)^# TYPE (\\S+)", scraped);
    List<String> names = new ArrayList<>(families);
    names.addAll(matches("(?m)^(\\w+)", scraped));
    List<String> documented = matches(METRIC, Files.readString(MANUAL));
    assertThat(documented).isSubsetOf(names);
    assertThat(matches(METRIC, Files.readString(RULES))).isNotEmpty().isSubsetOf(names);
    assertThat(families).filteredOn(name -> name.startsWith("heddle_")).isSubsetOf(documented);
  }

  @Test
  void usersQueuesAreBoundedAndStayText() {
    assertThat(scrape(manager))
        .contains("heddle_rm_queue_applications{queue=\"root.a\\\"}\\\\é{\",state=\"waiting\"} 0")
        .doesNotContain("root.team.deep", "heddle_rm_queues_left_out 0");
  }

  @Test
  void promtoolAcceptsTheMetrics() throws IOException {
    assumeInstalled("promtool");
    for (String daemon : List.of(manager, node, relay)) {
      Path file = Files.writeString(box.folder.resolve("scraped"), scrape(daemon));
      box.start(List.of("sh", "-c", "promtool check metrics < \"$0\"", file.toString())).exits(0);
    }
  }

  @Test
  void eachAlertFiresForItsFaultAlone() throws IOException {
    assertThat(matches("alertname=\"(\\w+)", Files.readString(RULES_TEST)))
        .containsExactlyElementsOf(matches("- alert: (\\w+)", Files.readString(RULES)));
    assumeInstalled("promtool");
    box.start(List.of("promtool", "check", "rules", RULES.toString())).exits(0);
    box.start(List.of("promtool", "test", "rules", RULES_TEST.toString())).exits(0);
  }

  @Test
  @Tag("slow")
  void prometheusFindsEveryDaemonAndEverySeriesOfTheRules() throws IOException {
    assumeInstalled("prometheus");
    String example = Files.readString(RULES.resolveSibling("prometheus.yml"));
    Files.writeString(
        box.folder.resolve("prometheus.yml"),
        example
            .replace("127.0.0.1:8088", manager)
            .replace("[]", "['" + relay + "']")
            .replace("15s", "1s"));
    Files.copy(RULES, box.folder.resolve(RULES.getFileName()));
    String address = Sandbox.freeAddress();
    Command prometheus =
        box.start(
            List.of(
                "prometheus",
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=series",
                "--web.listen-address=" + address));
    try {
      soon().ignoreExceptions().until(() -> query(address, "up == 1").size() == 3);
      List<String> selectors = matches("(heddle_\\w+(?:\\{[^}]*})?)", Files.readString(RULES));
      List<String> queries =
          matches("(?m)^\\| [^`]* \\| `(.*heddle_.*)` \\|$", Files.readString(MANUAL));
      assertThat(queries).isNotEmpty();
      for (String each : Stream.concat(selectors.stream(), queries.stream()).toList()) {
        soon().alias(each).until(() -> !query(address, each).isEmpty());
      }
      assertThat(query(address, "ALERTS{alertstate=\"firing\"}")).isEmpty();
    } finally {
      prometheus.process().destroy();
      prometheus.end();
    }
  }

  @Test
  void theLogsHaveThreeLinesForEachJobAndNoneForContainersOrScrapes() throws IOException {
    scrape(manager);
    scrape(node);
    assertThat(get(manager + "/ready").statusCode()).isEqualTo(200);
    assertThat(get(node + "/ready").statusCode()).isEqualTo(200);
    assertThat(linesAfter("rm.log", " registered in "))
        .filteredOn(line -> !line.contains(" INFO ResourceManager: ResourceManager started"))
        .hasSize(6)
        .allMatch(line -> line.contains(" INFO ") && line.contains("application_"));
    assertThat(linesAfter("nm-1.log", "Registered with"))
        .allMatch(line -> line.contains(" INFO NodeManager: "));
  }

  @Test
  void aTokenForMetricsIsNobodys() {
    box.onCluster("token", "--metrics", "ada").isRefused(2, "--metrics takes no USER");
  }

  @Test
  void aOneOffRunLoadsNoneOfThePrometheusClient() throws IOException {
    List<String> line = box.heddleLine("run", "true");
    line.add(1, "-Xlog:class+load:file=loaded");
    box.start(line).exits(0);
    assertThat(Files.readString(box.folder.resolve("loaded")).lines())
        .anyMatch(loaded -> loaded.contains("dev.heddle.resourcemanager.Meters"))
        .noneMatch(loaded -> loaded.contains("io.prometheus"));
  }

  private static List<String> linesAfter(String log, String words) throws IOException {
    return Files.readAllLines(box.cluster.resolve("logs").resolve(log)).stream()
        .dropWhile(line -> !line.contains(words))
        .skip(1)
        .toList();
  }

  private static void assumeInstalled(String program) {
    assumeTrue(
        Arrays.stream(System.getenv("PATH").split(":", -1))
            .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))),
        program + " is not installed; Debian has it in the package prometheus");
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
  }

  private static List<JsonObject> query(String prometheus, String expression) {
    String path = "/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8);
    return Json.parse(get(prometheus + path).body().getBytes(UTF_8))
        .object("data")
        .objects("result");
  }

  /** Whole, which on a busy machine the first may not be. */
  private static String scrape(String daemon) {
    return soon()
        .ignoreExceptions()
        .until(
            () -> get(daemon + "/metrics").body(),
            text -> text.matches("(?s).*_(queues_left_out|reports_unsent|relay_connections) .*"));
  }

  private static HttpResponse<String> get(String target) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + target))
            .header("Authorization", "Bearer " + token)
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }
}
