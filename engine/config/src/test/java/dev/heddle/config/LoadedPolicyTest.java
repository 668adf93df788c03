package dev.heddle.config;

import static dev.heddle.config.Folder.load;
import static dev.heddle.config.Folder.property;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.policy.PolicyProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads a policy that is built into its own jar, as a third party's would be. */
class LoadedPolicyTest {
  private static final String SOURCE =
      """
      import dev.heddle.spi.*;
      import dev.heddle.spi.policy.*;

      public class Mine implements PolicyProvider, Policy {
        public String name() { return "mine"; }
        public java.util.List<String> aliases() { return java.util.List.of("org.example.Mine"); }
        public Policy create(PluginSettings settings) {
          String mode = settings.get("mine.mode").orElse("");
          if (mode.equals("wrong")) throw new InvalidSettingException("mine.mode", "is wrong");
          if (mode.equals("crash")) throw new IllegalStateException("crashed");
          return this;
        }
        public QueueSpec queues() { return QueueSpec.leaf("root"); }
        public void rankQueue(QueueView queue, Amounts total, Rank rank) {}
        public void rankApplication(ApplicationView application, Amounts total, Rank rank) {}
      }
      """;

  @TempDir static Path build;
  @TempDir Path dir;

  @BeforeAll
  static void buildThePlugin() throws IOException {
    Path classes = build.resolve("classes");
    Files.writeString(
        Files.createDirectories(classes.resolve("META-INF/services"))
            .resolve(PolicyProvider.class.getName()),
        "Mine");
    Path source = Files.writeString(build.resolve("Mine.java"), SOURCE);
    run(
        "javac",
        "-cp",
        System.getProperty("java.class.path"),
        "-d",
        classes.toString(),
        source.toString());
    run("jar", "cf", build.resolve("mine.jar").toString(), "-C", classes.toString(), ".");
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private Path install(String name) throws IOException {
    return Files.copy(
        build.resolve("mine.jar"),
        Files.createDirectories(dir.resolve("plugins/" + name)).resolve("mine.jar"));
  }

  private Config select(String policy, String mode) throws IOException {
    return load(
            dir,
            property(SchedulerSettings.POLICY.key(), policy),
            property("mine.mode", mode),
            property("yarn.scheduler.capacity.x", "1"))
        .with(Map.of("heddle.plugins.dir", dir.resolve("plugins").toString()));
  }

  @Test
  void aPluginIsFoundByAliasAndSeesOnlyTheSpi() throws IOException {
    install("mine");
    Config config = select("org.example.Mine", "fine");
    assertThat(config.ignoredKeys()).containsExactly("mine.mode");
    LoadedPolicy loaded = LoadedPolicy.from(config);
    assertThat(loaded.name()).isEqualTo("mine");
    assertThat(config.ignoredKeys()).containsExactly("yarn.scheduler.capacity.x");
    ClassLoader loader = loaded.policy().getClass().getClassLoader();
    for (String hidden :
        new String[] {Config.class.getName(), "com.ctc.wstx.stax.WstxInputFactory"}) {
      assertThatThrownBy(() -> loader.loadClass(hidden)).isInstanceOf(ClassNotFoundException.class);
    }
  }

  @Test
  void mistakesNameTheirPlace() throws IOException {
    install("mine");
    assertThatThrownBy(() -> LoadedPolicy.from(select("yours", "fine")))
        .hasMessageContainingAll(
            "yarn-site.xml:2:", "\"yours\"; those present are capacity, fair, fifo, mine");
    assertThatThrownBy(() -> LoadedPolicy.from(select("mine", "wrong")))
        .hasMessageEndingWith("yarn-site.xml:3: mine.mode: is wrong");
    assertThatThrownBy(() -> LoadedPolicy.from(select("mine", "crash")))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("policy mine", "crashed");
    install("again");
    assertThatThrownBy(() -> LoadedPolicy.from(select("mine", "fine")))
        .hasMessageContainingAll("again", "remove one");
  }

  @Test
  void aBrokenPluginLeavesTheOthersWorking() throws IOException {
    install("mine");
    Files.writeString(install("broken"), "not a jar");
    assertThat(LoadedPolicy.from(select("mine", "fine")).warnings())
        .singleElement()
        .asString()
        .contains("broken/mine.jar");
  }
}
