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

/** Builds the example collector against the SPI alone, as its author would, and runs jobs on it. */
class ExampleCollectorIT extends MapReduceTestBase {
  private static final String SIMPLE =
      " -Dheddle.mapreduce.collector=simple -Dmapreduce.task.io.sort.mb=1 -Dmapreduce.job.reduces=2";

  @Test
  void aJobBringsItInItsOwnJar() throws IOException {
    build(box.folder.resolve("simple.jar"));
    shell("for i in $(seq 150); do cat '" + Sandbox.ROOT + "/LICENSE'; done >text");
    mr("wordcount text out" + SIMPLE).isRefused(2, "simple", "radix");

    Command job = mr("wordcount text out --jar simple.jar" + SIMPLE).exits(0);

    assertThat(counter(job, "SIMPLE_RUNS")).isGreaterThanOrEqualTo(10);
    assertWhole("out", 2);
    shell(
        "tr -s '[:space:]' '\\n' <text | grep -av '^$' | sort | uniq -c"
            + " | sed -E 's/^ *([0-9]+) (.*)/\\2\\t\\1/' | sort | cmp - <(sort out/part-*)");
  }

  @Test
  @Tag("slow")
  void aClusterOffersItFromAPluginFolder() throws IOException {
    Path plugins = box.folder.resolve("plugins");
    build(Files.createDirectories(plugins.resolve("simple")).resolve("simple.jar"));
    box.startCluster("-D", "heddle.plugins.dir=" + plugins);
    mr("teragen 110000 rows").exits(0);

    Command job = mr("terasort rows out" + SIMPLE).exits(0);

    assertThat(counter(job, "SIMPLE_RUNS")).isGreaterThanOrEqualTo(10);
    shell("hex() { cat $1/part-* | basenc --base16 -w200; }; hex rows | sort | cmp - <(hex out)");
    box.stopCluster();
  }

  private void build(Path jar) {
    Path example = Sandbox.ROOT.resolve("examples/collector/src/main");
    Path sources = example.resolve("java/com/example/simple");
    String classes = box.folder + "/classes";
    List<String> javac =
        new ArrayList<>(List.of("-cp", Sandbox.ROOT + "/spi/target/classes", "-d", classes));
    Sandbox.names(sources).forEach(name -> javac.add(sources.resolve(name).toString()));
    tool("javac", javac.toArray(String[]::new));
    tool("jar", "cf", jar.toString(), "-C", classes, ".", "-C", example + "/resources", ".");
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}
