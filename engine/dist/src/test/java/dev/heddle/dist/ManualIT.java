package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the commands of the manual's pages from the tarball. */
class ManualIT {
  /** The pages that need nothing else, and something that each must print. */
  private static final Map<String, String> PLAIN =
      Map.of(
          "command-line", "task 1 follows",
          "files-and-logs", "manual/docs/nodes.md",
          "high-availability", "",
          "mapreduce", "CHECKSUM",
          "replay", "serving",
          "security", " ada ");

  /** Those that have a test of their own here, in {@link CloneIT} or in {@link OperatingIT}. */
  private static final Set<String> OTHERS =
      Set.of(
          "applications",
          "auxiliary-services",
          "http-api",
          "large-clusters",
          "migrating",
          "monitoring",
          "operating",
          "plugins",
          "sort-and-shuffle",
          "writing-policies");

  private static Path top;
  private static Path home;

  @TempDir Path scratch;

  @BeforeAll
  static void unpack(@TempDir Path folder) throws IOException {
    top = folder.toRealPath();
    home = Release.unpack(new Terminal(top));
  }

  static Stream<String> plainPages() {
    return PLAIN.keySet().stream().sorted();
  }

  /** The benchmarks' commands take minutes each. */
  @Test
  void noPageWithCommandsIsLeftOut() throws IOException {
    assertThat(Page.all())
        .filteredOn(page -> !page.blocks("sh").isEmpty())
        .map(page -> page.name().replaceAll("docs/|\\.md", ""))
        .filteredOn(name -> !PLAIN.containsKey(name) && !OTHERS.contains(name))
        .as("pages to add to this test, or whose blocks to mark as not run")
        .isSubsetOf("README", "benchmarks");
  }

  @ParameterizedTest
  @Tag("slow")
  @MethodSource("plainPages")
  void aPagesCommandsWork(String page) {
    assertThat(terminal().follow(Page.doc(page).commands(), scratch).succeeded())
        .contains(PLAIN.get(page));
  }

  @Test
  void credentialsAreMadeByHandAndForPrometheus() {
    Terminal terminal = terminal();
    assumeTrue(terminal.run("hash curl openssl").status() == 0, "it needs curl and openssl");
    String script =
        """
        heddle dev start /tmp/cluster --json >/tmp/started
        grep -qF '"/tmp/cluster/conf"' /tmp/started
        address=$(grep -oE -m 1 '127.0.0.1:[0-9]+' /tmp/started)
        cd /tmp/cluster
        %s
        export YARN_CONF_DIR=conf
        %s
        heddle dev stop /tmp/cluster
        """
            .formatted(
                Page.doc("http-api").commands().replace("127.0.0.1:8088", "$address"),
                Page.doc("monitoring").commands());
    assertThat(terminal.follow(script, scratch).succeeded()).startsWith("{\"apps\"");
    assertThat(scratch.resolve("cluster/prometheus.token")).content().startsWith("heddle1.");
  }

  /** Hadoop's master listens on every interface, so this has a network to itself. */
  @Test
  @Tag("slow")
  void theGatewayAndTheAdaptersServeHadoopsOwnPrograms() throws IOException {
    Path jars = Release.ROOT.resolve("engine/stock-hadoop/target/client");
    assumeTrue(Files.isDirectory(jars), "it needs Hadoop's jars in " + jars);
    assumeTrue(Runtime.version().feature() <= 22, "Hadoop 3.4 needs JDK 17 to 22");
    Terminal terminal = terminal();
    terminal.wrapper.addAll(List.of("unshare", "--net", "--uts"));
    if (!Release.BY_ROOT) {
      terminal.wrapper.add("--map-root-user");
    }
    String network = "ip link set lo up; hostname localhost\n";
    assumeTrue(terminal.run(network).status() == 0, "cannot make a network namespace");
    installHadoop(terminal, jars);

    String stop = "heddle dev stop";
    String job =
        Page.doc("sort-and-shuffle").commandsUnder("In a stock Hadoop job")
            + "grep -rhE 'collector class|shuffle has fetched' /tmp/cluster/state\n";
    String script = network + Page.doc("migrating").commands().replace(stop, job + stop);

    assertThat(terminal.follow(script, scratch).succeeded())
        .contains("Total Nodes:2", "HeddleCollector", "Heddle's shuffle has fetched");
    assertThat(scratch.resolve("stock-counts/part-r-00000")).content().contains("\nApache\t");
  }

  /** Gives the terminal the two commands, and the job settings, of an installation of Hadoop. */
  private void installHadoop(Terminal terminal, Path jars) throws IOException {
    Path hadoop = Files.createDirectory(scratch.resolve("hadoop"));
    StringBuilder site = new StringBuilder();
    Map.of(
            "mapreduce.framework.name", "yarn",
            "mapreduce.application.classpath", jars + "/*",
            "mapreduce.jobhistory.address", "",
            "mapreduce.client.completion.pollinterval", "200",
            "mapred.child.java.opts", "-XX:TieredStopAtLevel=1",
            "yarn.app.mapreduce.am.command-opts", "-XX:TieredStopAtLevel=1",
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "100",
            "yarn.app.mapreduce.am.staging-dir", hadoop + "/staging")
        .forEach(
            (key, value) ->
                site.append(
                    "<property><name>%s</name><value>%s</value></property>".formatted(key, value)));
    Files.writeString(
        hadoop.resolve("mapred-site.xml"), "<configuration>" + site + "</configuration>");
    Files.writeString(
        hadoop.resolve("log4j.properties"),
        """
        log4j.rootLogger=INFO,out
        log4j.appender.out=org.apache.log4j.ConsoleAppender
        log4j.appender.out.layout=org.apache.log4j.SimpleLayout
        """);
    String java =
        "exec java -XX:TieredStopAtLevel=1 --add-opens=java.base/java.lang=ALL-UNNAMED -Djava.io.tmpdir=%s -cp %s:\"$HADOOP_CONF_DIR\" org.apache.hadoop."
            .formatted(hadoop, Terminal.quote(hadoop + ":" + jars + "/*"));
    Terminal.writeProgram(hadoop.resolve("yarn"), java + "yarn.client.cli.NodeCLI \"${@:2}\"");
    Terminal.writeProgram(
        hadoop.resolve("hadoop"),
        java + "util.RunJar " + Terminal.quote(jars) + "/\"${2%.jar}\"-*.jar \"${@:3}\"");
    terminal.putOnPath(hadoop);
  }

  private static Terminal terminal() {
    Terminal terminal = new Terminal(home);
    terminal.variables.put("HOME", top.toString());
    terminal.putOnPath(home.resolve("bin"));
    return terminal;
  }
}
