package dev.heddle.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's DistributedShell, from its Maven artifacts, on the packaged daemons. */
class DistributedShellIT {
  @TempDir Path folder;

  @Test
  void runsAtItsDefaultSizesBesideANativeJobAndBothCommandLinesShowBoth() throws IOException {
    try (DevCluster cluster = new DevCluster(folder, "--nodes", "2")) {
      Path out = Files.createDirectory(folder.resolve("out"));
      cluster.heddle("run", "--name", "native", "--", "true").succeeded();

      shell(cluster, "--num_containers", "3", "--shell_command", "touch " + out + "/$CONTAINER_ID")
          .succeeded();

      assertThat(out.toFile().list()).hasSize(3);
      assertThat(cluster.heddle("app", "list", "--all").succeeded())
          .contains("native", "DistributedShell");
      String listing =
          "org.apache.hadoop.yarn.client.cli.ApplicationCLI application -list -appStates ALL";
      assertThat(hadoop(cluster, List.of(listing.split(" "))).succeeded())
          .containsPattern("native\\s.*root.default\\s+FINISHED\\s+SUCCEEDED")
          .containsPattern("DistributedShell\\s.*root.default\\s+FINISHED\\s+SUCCEEDED");
    }
  }

  /** The task kills its master once, and runs on until the next has taken it over. */
  @Test
  @Tag("slow")
  void aTaskOutlivesItsMasterAndIsNotRunAgain() throws IOException {
    try (DevCluster cluster = new DevCluster(folder)) {
      String heddle =
          String.join(" ", DevCluster.heddle(Path.of(System.getProperty("java.home"))).command());
      Path script =
          Files.writeString(
              folder.resolve("task.sh"),
              """
              echo $CONTAINER_ID >>%1$s/runs
              attempt=$(cut -d_ -f2,3 <<<${CONTAINER_ID/_e[0-9][0-9]_/_})
              %2$s -cp '%3$s' org.apache.hadoop.yarn.client.cli.ApplicationCLI \\
                applicationattempt -fail appattempt_${attempt}_000001
              until %4$s app status --conf %5$s --json application_$attempt | tr -d ' \\n' |
                grep -q '"state":"RUNNING".*_000002"'; do sleep 0.5; done
              """
                  .formatted(
                      folder,
                      Path.of(System.getProperty("java.home"), "bin", "java"),
                      classPath(cluster),
                      heddle,
                      cluster.conf()));

      shell(
              cluster,
              "--keep_containers_across_application_attempts",
              "--container_memory",
              "1024",
              "--shell_command",
              "bash " + script)
          .succeeded();

      assertThat(Files.readAllLines(folder.resolve("runs")))
          .singleElement()
          .asString()
          .contains("_01_");
    }
  }

  @Test
  void aJdkOnWhichHadoopFailsIsRefusedAtStart() throws IOException {
    Path jdk = newJdk();
    assumeTrue(jdk != null, "no JDK from 23 on is installed");

    DevCluster.Result result =
        DevCluster.run(DevCluster.heddle(jdk, "dev", "start", "cluster", "--hadoop"), folder);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.output()).contains("needs JDK 17 to 22");
  }

  /** Among the JDKs installed beside this one. */
  private static Path newJdk() throws IOException {
    try (Stream<Path> homes = Files.list(Path.of(System.getProperty("java.home")).getParent())) {
      for (Path home : homes.toList()) {
        Path release = home.resolve("release");
        if (Files.isRegularFile(release)
            && Files.readString(release).matches("(?s).*JAVA_VERSION=\"(2[3-9]|[3-9]\\d).*")) {
          return home;
        }
      }
    }
    return null;
  }

  private DevCluster.Result shell(DevCluster cluster, String... options) throws IOException {
    List<String> arguments = new ArrayList<>();
    arguments.add("org.apache.hadoop.yarn.applications.distributedshell.Client");
    arguments.add("--jar");
    arguments.add(StockHadoop.jar("hadoop-yarn-applications-distributedshell").toString());
    arguments.addAll(List.of(options));
    return hadoop(cluster, arguments);
  }

  private DevCluster.Result hadoop(DevCluster cluster, List<String> arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of("-Duser.home=" + folder));
    all.addAll(arguments);
    return DevCluster.run(StockHadoop.java(classPath(cluster), all), folder);
  }

  /** The cluster's own settings, and a class path for containers. */
  private String classPath(DevCluster cluster) throws IOException {
    Path client = Files.createDirectories(folder.resolve("client"));
    String classPath = client + ":" + StockHadoop.CLIENT;
    Config.load(cluster.conf(), Map.of("yarn.application.classpath", classPath.replace(':', ',')))
        .writeTo(client);
    return classPath;
  }
}
