package dev.heddle.config;

import static dev.heddle.config.Folder.document;
import static dev.heddle.config.Folder.load;
import static dev.heddle.config.Folder.property;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  @TempDir Path dir;

  private static Config with(String key, String value) {
    return Config.defaults().with(Map.of(key, value));
  }

  @Test
  void addressesAreLoopbackUntilTheHostIsSet() throws IOException {
    for (Setting<?> setting : SettingGroup.allSettings()) {
      if (Config.defaults().get(setting) instanceof Address address) {
        assertThat(address.host()).as(setting.key()).isEqualTo("127.0.0.1");
      }
    }
    Config config = load(dir, property("yarn.resourcemanager.hostname", "\n  rm.example\n"));
    assertThat(config.get(ClusterSettings.RM_AERON_ADDRESS)).hasToString("rm.example:8031");
    assertThat(with("yarn.resourcemanager.hostname", "::1").get(ClusterSettings.RM_HTTP_ADDRESS))
        .hasToString("[::1]:8088");
    assertThat(
            with("yarn.resourcemanager.webapp.address", "rm").get(ClusterSettings.RM_HTTP_ADDRESS))
        .isEqualTo(new Address("rm", 8088));
  }

  @ParameterizedTest
  @CsvSource({
    "${${which}}/x, one/x",
    "${env.HEDDLE_UNSET-d}${env.HEDDLE_UNSET:-e}, de",
    "${file.separator}, /",
    "${yarn.scheduler.minimum-allocation-mb}, 1024",
    "${a}${unknown}${a}, one${unknown}${a}",
    "x${k}, x${k}"
  })
  void expandsVariables(String written, String expected) {
    Config config =
        Config.defaults()
            .with(Map.of("k", written, "a", "one", "which", "a", "file.separator", "no"));
    assertThat(config.text("k")).hasValue(expected);
  }

  @Test
  void expandsTheEnvironmentAndRefusesACircle() {
    assertThat(with("k", "${env.PATH:-none}").text("k")).hasValue(System.getenv("PATH"));
    Config circle = Config.defaults().with(Map.of("a", "${b}", "b", "${a}"));
    assertThatThrownBy(() -> circle.text("a")).hasMessageContaining("circle");
  }

  @ParameterizedTest
  @CsvSource({
    "yarn.scheduler.maximum-allocation-mb, 8g, must be a whole number",
    "yarn.scheduler.maximum-allocation-mb, 99999999999, must be at most 2147483647",
    "yarn.scheduler.maximum-allocation-mb, 512, 'below the minimum, 1024'",
    "yarn.scheduler.minimum-allocation-vcores, 5, 'above the maximum, 4'",
    "yarn.nodemanager.resource.memory-mb, -2, must be at least",
    "yarn.resourcemanager.webapp.address, http://rm:8088, must be host:port",
    "yarn.resourcemanager.webapp.address, rm:80888, must be host:port",
    "yarn.resourcemanager.hostname, rm:8088, host name",
    "yarn.nodemanager.local-dirs, /data/${disk}, '${disk}, which has no value'",
    "yarn.nodemanager.local-dirs, ',', at least one path",
    "yarn.nodemanager.log-dirs, hdfs://a/b, this machine",
    "yarn.resource-types, vcores, must not be listed"
  })
  void aWrongValueIsReportedWhereItWasSet(String key, String value, String cause)
      throws IOException {
    assertThatThrownBy(load(dir, "", property(key, value))::check)
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(dir.resolve("yarn-site.xml") + ":3: " + key + ": ")
        .hasMessageContaining(cause);
    assertThatThrownBy(with(key, value)::check).hasMessageStartingWith("-D " + key + ": ");
  }

  @Test
  void aValueCannotControlTheTerminal() {
    assertThatThrownBy(with("yarn.scheduler.maximum-allocation-mb", "a\033[2J")::check)
        .hasMessageContaining("a\\u001b[2J");
  }

  @Test
  void readsListsUrlsAndHexadecimal() {
    assertThat(
            with("yarn.nodemanager.local-dirs", " /a ,\n file:///b c,/a,")
                .get(NodeSettings.LOCAL_DIRS))
        .containsExactly(Path.of("/a"), Path.of("/b c"));
    assertThat(with("yarn.nodemanager.resource.memory-mb", "0x400").get(NodeSettings.MEMORY_MB))
        .hasValue(1024);
    assertThat(Config.defaults().get(NodeSettings.MEMORY_MB)).isEmpty();
  }

  @Test
  void resourceTypesHaveLimitsAndUnits() {
    Config config =
        Config.defaults()
            .with(
                Map.of(
                    "yarn.resource-types", "yarn.io/gpu, net",
                    "yarn.resource-types.yarn.io/gpu.maximum-allocation", "8",
                    "yarn.resource-types.net.units", "M",
                    "yarn.nodemanager.resource-type.net", "10G",
                    "yarn.scheduler.minimum-allocation-mb", "3000",
                    "yarn.scheduler.maximum-allocation-mb", "4000",
                    "yarn.resource-types.memory-mb.maximum-allocation", "10Gi"));
    assertThat(ResourceType.all(config))
        .extracting(ResourceType::maximum)
        .containsExactly(10240L, 4L, 8L, Long.MAX_VALUE);
    ResourceType memory = ResourceType.all(config).get(0);
    assertThat(memory.increment()).isEqualTo(3000);
    assertThat(memory.maximumKey()).isEqualTo("yarn.resource-types.memory-mb.maximum-allocation");
    assertThat(NodeSettings.otherResources(config))
        .containsExactly(Map.entry("yarn.io/gpu", 0L), Map.entry("net", 10_000L));
    assertThat(config.ignoredKeys()).isEmpty();
  }

  @Test
  void saysWhatItIgnores() throws IOException {
    Files.writeString(dir.resolve("node-resources.xml"), document());
    Config config =
        load(
                dir,
                property("base", "/data"),
                property("yarn.nodemanager.local-dirs", "${base}/nm"),
                property("yarn.nodemanager.resource-type.fpga", "1"),
                property("yarn.typo", "1"),
                property("mine", "1"),
                property("dfs.replication", "1"),
                property("yarn.timeline-service.enabled", "true"))
            .with(Map.of("io.typed", "1"));
    assertThat(config.forPlugins().get("mine")).hasValue("1");
    assertThat(config.warnings())
        .containsExactly(
            "ignoring 1 setting from -D: io.typed",
            "ignoring 2 settings from yarn-site.xml: yarn.nodemanager.resource-type.fpga, yarn.typo",
            "ignoring 2 settings of other Hadoop components: dfs.*, yarn.timeline-service.*",
            "not reading node-resources.xml");
  }

  @Test
  void whatIsWrittenReadsBackTheSame(@TempDir Path copy) throws IOException {
    String odd = "a<b> & ]]> \"é\"\r\nc";
    Config config =
        load(
                dir,
                "<property name='locked' value='old' final='true'/>",
                property("ref", "${locked}"))
            .with(Map.of("locked", "new", "odd", odd, "yarn.scheduler.capacity.root.queues", "a"));
    config.writeTo(copy);
    Config read = Config.load(copy, Map.of());
    assertThat(read.text("ref")).hasValue("new");
    assertThat(read.text("odd")).hasValue(odd);
    assertThat(copy.resolve("capacity-scheduler.xml")).content().contains("root.queues");

    read.with(Map.of("yarn.scheduler.capacity.root.queues", "")).writeTo(copy);
    assertThat(Config.load(copy, Map.of()).text("yarn.scheduler.capacity.root.queues")).isEmpty();
    assertThatThrownBy(() -> with("k", "a\0").writeTo(copy))
        .hasMessageContaining("control character");
  }

  @Test
  void aWrongFolderIsNamed() throws IOException {
    assertThat(Config.load(dir, Map.of()).warnings())
        .singleElement()
        .asString()
        .contains("has none of");
    assertThatThrownBy(() -> Config.load(dir.resolve("absent"), Map.of()))
        .hasMessageContaining("absent does not exist");
    Path file = Files.createFile(dir.resolve("file.xml"));
    assertThatThrownBy(() -> Config.load(file, Map.of())).hasMessageContaining("name the folder");
  }

  @Test
  void withoutAFolderNoXmlParserIsLoaded() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process jvm =
        new ProcessBuilder(
                java,
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                NoFolder.class.getName())
            .redirectErrorStream(true)
            .start();
    String loaded = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(jvm.waitFor()).isZero();
    assertThat(loaded)
        .contains("dev.heddle.config.NodeSettings")
        .doesNotContain("javax.xml", "com.ctc.wstx");
  }

  static final class NoFolder {
    public static void main(String[] args) {
      Config config = Config.load(null, Map.of("a", "b"));
      config.check();
      System.out.println(config.warnings());
    }
  }
}
