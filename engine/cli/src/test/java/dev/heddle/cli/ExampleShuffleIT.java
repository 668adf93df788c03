package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The example push shuffle, built against the SPI alone, carries real jobs. */
class ExampleShuffleIT extends MapReduceTestBase {
  private static final String PUSH =
      " -Dheddle.mapreduce.shuffle=push -Dmapreduce.task.io.sort.mb=1 -Dmapreduce.job.reduces=3"
          + " -Dmapreduce.input.fileinputformat.split.maxsize=99000000 -Dheddle.mapreduce.collector=";

  private static final String SERVICES = "yarn.nodemanager.aux-services=push_shuffle";

  @Test
  @Tag("slow")
  void aJobBringsItInItsOwnJarAndTheNodeHasOnlyItsService() throws IOException {
    build(box.folder.resolve("push.jar"), "dev.heddle.spi.shuffle.ShuffleProvider");
    box.startCluster("-D", install("dev.heddle.spi.service.AuxiliaryService"), "-D", SERVICES);
    shell("for i in $(seq 1000); do cat '" + Sandbox.ROOT + "/LICENSE'; done >text");
    mr("wordcount text out" + PUSH + "hash").isRefused(2, "push", "pull");

    for (String collector : List.of("hash", "radix")) {
      Command job =
          mr("wordcount text " + collector + " --jar push.jar" + PUSH + collector).exits(0);
      assertThat(counter(job, "PUSHED_PIECES")).isEqualTo(3);
      assertWhole(collector, 3);
    }

    shell(
        "diff -r hash radix; tr -s '[:space:]' '\\n' <text | grep -av '^$' | sort | uniq -c"
            + " | sed -E 's/^ *([0-9]+) (.*)/\\2\\t\\1/' | sort | cmp - <(sort hash/part-*)");
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void aClusterOffersItFromAPluginFolder() throws IOException {
    box.startCluster("--nodes", "2", "-D", install(""), "-D", SERVICES);
    mr("teragen 220000 rows -Dmapreduce.job.maps=2").exits(0);

    for (String collector : List.of("hash", "radix")) {
      Command job = mr("terasort rows " + collector + PUSH + collector).exits(0);
      assertThat(counter(job, "PUSHED_PIECES")).isEqualTo(3 * counter(job, "MAPS")).isPositive();
      assertThat(counter(job, "SPILLS")).isGreaterThanOrEqualTo(20);
    }

    shell(
        "hex() { cat $1/part-* | basenc --base16 -w200; };"
            + " hex rows | sort | cmp - <(hex radix); diff -r radix hash");
    box.stopCluster();
  }

  /** Returns the setting that points to it. */
  private String install(String kind) throws IOException {
    Path plugins = box.folder.resolve("plugins");
    build(Files.createDirectories(plugins.resolve("push")).resolve("push.jar"), kind);
    return "heddle.plugins.dir=" + plugins;
  }

  /** The jar offers that kind of plugin, or with none named, both. */
  private void build(Path jar, String kind) {
    Path example = Sandbox.ROOT.resolve("examples/push-shuffle/src/main");
    Path sources = example.resolve("java/com/example/push");
    String classes = box.folder + "/classes";
    List<String> javac =
        new ArrayList<>(List.of("-cp", Sandbox.ROOT + "/spi/target/classes", "-d", classes));
    Sandbox.names(sources).forEach(name -> javac.add(sources.resolve(name).toString()));
    tool("javac", javac.toArray(String[]::new));
    String services = "META-INF/services/" + kind;
    tool("jar", "cf", jar.toString(), "-C", classes, ".", "-C", example + "/resources", services);
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
