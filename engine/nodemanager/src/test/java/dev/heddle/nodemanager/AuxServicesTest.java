package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class AuxServicesTest extends NodeFixture {
  static final List<String> EVENTS = new CopyOnWriteArrayList<>();
  private static volatile CompletableFuture<Void> gate;
  private static volatile Map<String, String> moods = Map.of();

  /** Notes what it is told. */
  public static class Diary implements AuxiliaryService {
    @Override
    public String name() {
      return "diary";
    }

    @Override
    public byte[] start(ServiceContext context) {
      return "port 7".getBytes(UTF_8);
    }

    @Override
    public void applicationStarted(ServiceApplication application) {
      EVENTS.add(
          String.join(
              " ", application.id(), application.user(), new String(application.data(), UTF_8)));
    }

    @Override
    public void containerStarted(String applicationId, String containerId) {
      EVENTS.add("+" + containerId);
    }

    @Override
    public void containerStopped(String applicationId, String containerId) {
      EVENTS.add("-" + containerId);
    }

    @Override
    public void applicationStopped(String applicationId) {
      EVENTS.add("-" + applicationId);
    }

    @Override
    public void stop() {
      EVENTS.add("stop");
    }
  }

  /** Throws or hangs on request. */
  public static class Moody implements AuxiliaryService {
    public Moody() {
      behave(moods.getOrDefault("constructor", ""));
    }

    @Override
    public String name() {
      behave(moods.getOrDefault("name", ""));
      return "moody";
    }

    @Override
    public byte[] start(ServiceContext context) {
      behave(context.settings().get("moody.start").orElse(""));
      return new byte[0];
    }

    @Override
    public void applicationStarted(ServiceApplication application) {
      behave(new String(application.data(), UTF_8));
    }

    @Override
    public void containerStopped(String applicationId, String containerId) {
      behave("throw");
    }

    private static void behave(String mood) {
      if (mood.equals("throw")) {
        throw new NoClassDefFoundError("a/Tantrum");
      }
      if (mood.equals("hang")) {
        gate.join();
      }
    }
  }

  @BeforeEach
  void listBoth() {
    EVENTS.clear();
    gate = new CompletableFuture<>();
    settings.put(FileSettings.AUX_SERVICES.key(), "diary,moody");
  }

  @AfterEach
  void openTheGate() {
    moods = Map.of();
    gate.complete(null);
  }

  @Test
  void aServiceHearsOfThoseThatNameItAndPublishesItsMetadata() throws Exception {
    startNode();
    assertThat(output(shell("echo $NM_AUX_SERVICE_diary | base64 -d"))).isEqualTo("port 7");
    NodeCaller.Outcome answer = caller().start(Map.of(grant(), needing("diary", "key")));
    assertThat(answer.services()).containsOnlyKeys("diary", "moody");
    assertThat(answer.services().get("diary")).asString(UTF_8).isEqualTo("port 7");
    ContainerId first = end(answer.only().containerId()).containerId();
    await().until(() -> EVENTS.size() == 3);
    ContainerId second = end(start(needing("diary", "key"))).containerId();
    node.close();
    assertThat(EVENTS)
        .containsExactly(
            APP + " etl key",
            "+" + first,
            "-" + first,
            "+" + second,
            "-" + second,
            "-" + APP,
            "stop");
  }

  @Test
  void aServiceThatThrowsOrHangsFailsOnlyWhatNeedsIt() throws Exception {
    settings.put(FileSettings.AUX_SERVICE_TIMEOUT.key(), "2000");
    startNode();
    assertThat(end(start(needing("moody", "throw"))).diagnostics())
        .isEqualTo(
            "The auxiliary service moody failed: java.lang.NoClassDefFoundError: a/Tantrum.");
    output(needing("moody", "calm"));

    List<ContainerId> stuck =
        IntStream.range(0, 20).mapToObj(i -> start(needing("moody", "hang"))).toList();
    output(needing("diary", "key"));
    for (ContainerId id : stuck) {
      assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.INVALID);
      assertThat(end(id).diagnostics()).contains("moody has not answered in 2000 ms");
    }
    assertThat(end(start(needing("moody", "calm"))).diagnostics()).contains("has not answered");
    gate.complete(null);
    await().until(() -> end(start(needing("moody", "calm"))).exitStatus() == 0);
  }

  @Test
  void theNodeRunsWithoutAServiceThatCannotStart() throws Exception {
    settings.put(FileSettings.AUX_SERVICE_TIMEOUT.key(), "2000");
    for (String mood : List.of("throw", "hang")) {
      settings.put("moody.start", mood);
      String reason = mood.equals("hang") ? "has not answered" : "a/Tantrum";
      assertThat(complaintsAtStart()).singleElement().asString().contains("moody", reason);
      refused(Kind.INVALID, reason, () -> start(needing("moody", "")));
      refused(Kind.INVALID, "this node runs only diary", () -> start(needing("moody", "")));
      output(needing("diary", ""));
      node.close();
    }
  }

  @Test
  void theNodeRunsWithoutAServiceThatCannotBeMade() throws Exception {
    settings.put(FileSettings.AUX_SERVICE_TIMEOUT.key(), "1500");
    for (String fault : List.of("constructor throw", "constructor hang", "name hang")) {
      moods = Map.of(fault.split(" ", 2)[0], fault.split(" ", 2)[1]);
      String reason = fault.endsWith("hang") ? "Moody was not ready in 1500 ms" : "a/Tantrum";
      assertThat(complaintsAtStart()).singleElement().asString().contains("moody", reason);
      output(needing("diary", ""));
      node.close();
    }
  }

  @Test
  void aClassUnderAMisspeltKeyIsOneLineWithTheKeyExpected() throws Exception {
    settings.put(FileSettings.AUX_SERVICES.key(), "mapreduce_shuffle,spark_shuffle");
    settings.put(FileSettings.serviceClassKey("mapreduce_shuffle"), Diary.class.getName());
    settings.put("yarn.nodemanager.aux-services.spark.shuffle.class", Moody.class.getName());
    assertThat(complaintsAtStart())
        .singleElement()
        .asString()
        .contains(
            "service spark_shuffle",
            "yarn.nodemanager.aux-services.spark_shuffle.class is not set",
            "yarn.nodemanager.aux-services.spark.shuffle.class is, but is spelt differently");
    assertThat(config().ignoredKeys())
        .containsExactly("yarn.nodemanager.aux-services.spark.shuffle.class");
    output(needing("mapreduce_shuffle", ""));
  }

  @Test
  void anAbsentJarIsOneLineWithThePlacesSearched() throws Exception {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    settings.put(ClusterSettings.PLUGINS_DIR.key(), plugins.toString());
    settings.put(FileSettings.AUX_SERVICES.key(), "spark_shuffle");
    settings.put(FileSettings.serviceClassKey("spark_shuffle"), "org.example.Shuffle");
    assertThat(complaintsAtStart())
        .singleElement()
        .asString()
        .contains(
            "spark_shuffle", "org.example.Shuffle", "the class path and the folders in " + plugins);
  }

  @Test
  void aLaunchThatNeedsAnUnlistedServiceIsRefusedAtOnce() throws Exception {
    settings.remove(FileSettings.AUX_SERVICES.key());
    startNode();
    refused(
        Kind.INVALID,
        "\"mapreduce_shuffle\", and this node runs none; add it to yarn.nodemanager.aux-services",
        () -> start(needing("mapreduce_shuffle", "")));
  }

  private List<String> complaintsAtStart() throws InterruptedException {
    var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(AuxServices.class);
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    logger.addAppender(lines);
    try {
      startNode();
    } finally {
      logger.detachAppender(lines);
    }
    assertThat(lines.list).allMatch(line -> line.getThrowableProxy() == null);
    return lines.list.stream()
        .filter(line -> line.getLevel().toString().equals("ERROR"))
        .flatMap(line -> line.getFormattedMessage().lines())
        .toList();
  }

  private static LaunchContext needing(String service, String data) {
    return LaunchContext.builder()
        .command("true")
        .serviceData(service, data.getBytes(UTF_8))
        .build();
  }
}
