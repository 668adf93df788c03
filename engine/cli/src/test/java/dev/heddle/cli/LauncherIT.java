package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code ./heddle}, in a copy of the sources whose path has a space, through a link. */
class LauncherIT extends SandboxTestBase {
  private static final String JDK = "JAVA_HOME=" + System.getProperty("java.home");
  private static final String[] JOB = {
    "run", "-n", "4", "--", "sh", "-c", "echo $HEDDLE_TASK_INDEX"
  };

  private Path checkout;
  private Path link;

  @BeforeEach
  void copySources() throws IOException {
    checkout = box.folder.resolve("fresh clone");
    List<Path> sources = new ArrayList<>();
    for (String top :
        List.of(
            "heddle",
            "pom.xml",
            ".mvn",
            "spi",
            "transport-aeron",
            "plugins-sort",
            "plugins-shuffle",
            "engine",
            "examples",
            "bench")) {
      try (Stream<Path> files = Files.walk(Sandbox.ROOT.resolve(top))) {
        files
            .map(Sandbox.ROOT::relativize)
            .filter(file -> !file.toString().contains("/target/"))
            .filter(file -> Files.isRegularFile(Sandbox.ROOT.resolve(file)))
            .forEach(sources::add);
      }
    }
    for (Path file : sources) {
      Files.createDirectories(checkout.resolve(file).getParent());
      Files.copy(
          Sandbox.ROOT.resolve(file), checkout.resolve(file), StandardCopyOption.COPY_ATTRIBUTES);
    }
    link = Files.createSymbolicLink(box.folder.resolve("link"), checkout.resolve("heddle"));
  }

  /** Maven's part is played by a script that copies this build's jars, and counts its calls. */
  @Test
  void buildsOnceAndAgainOnlyWhenStale() throws IOException {
    Path calls = box.folder.resolve("calls");
    script(
        "bin/mvn",
        "echo built | tee -a '%s'; mkdir -p engine/cli/target; cp -R '%s' '%s' engine/cli/target"
            .formatted(calls, Sandbox.JAR, Sandbox.JAR.resolveSibling("lib")));
    String path = "PATH=" + box.folder.resolve("bin") + ":" + System.getenv("PATH");

    for (Command run : List.of(launch(List.of(JDK, path), JOB), launch(List.of(JDK, path), JOB))) {
      assertThat(run.exits(0).lines()).containsExactlyInAnyOrder("0", "1", "2", "3");
    }
    // -Xshare:on fails unless the archive is good. The shell makes the argument that is not ASCII.
    String job = "exec \"$0\" run echo \"$(printf 'caf\\303\\251')\"";
    Command plain =
        box.start(
            List.of(
                "env",
                JDK,
                path,
                "LC_ALL=C",
                "HEDDLE_OPTS=-Xshare:on",
                "sh",
                "-c",
                job,
                "" + link));
    assertThat(plain.exits(0).out()).isEqualTo("café\n");
    assertThat(plain.err().lines()).hasSize(1);
    Command uninstalled =
        box.start(
            List.of("env", JDK, path, "LC_ALL=", "LANG=xx_XX.UTF-8", "sh", "-c", job, "" + link));
    assertThat(uninstalled.exits(0).out()).isEqualTo("café\n");
    assertThat(Files.readAllLines(calls)).hasSize(1);
    try (Stream<Path> files = Files.list(checkout.resolve("target/launcher"))) {
      assertThat(files)
          .anyMatch(file -> file.toString().endsWith(".jsa") && file.toFile().length() > 0);
    }

    Files.delete(checkout.resolve("engine/cli/src/main/java/dev/heddle/cli/Table.java"));
    launch(List.of(JDK, path), "--help").exits(0);
    assertThat(Files.readAllLines(calls)).hasSize(2);
  }

  @Test
  @Tag("slow")
  void buildsTheGatewayOnceAndOnlyForACommandThatNeedsIt() throws IOException {
    Path calls = box.folder.resolve("calls");
    script(
        "bin/mvn",
        "echo \"$*\" >>'%s'; mkdir -p engine/cli/target; cp -R '%s' '%s' engine/cli/target"
            .formatted(calls, Sandbox.JAR, Sandbox.JAR.resolveSibling("lib")));
    List<String> variables =
        List.of(JDK, "PATH=" + box.folder.resolve("bin") + ":" + System.getenv("PATH"));

    launch(variables, "dev", "start", "--help").exits(0);
    assertThat(Files.readString(calls)).doesNotContain("hadoop");
    for (int run = 0; run < 2; run++) {
      launch(variables, "dev", "start", "--hadoop", "--help").exits(0);
    }

    assertThat(Files.readAllLines(calls)).hasSize(2).last().asString().contains("hadoop-gateway");
    assertThat(checkout.resolve("target/launcher/hadoop")).isDirectory();
  }

  @Test
  void saysWhatIsMissing() throws IOException {
    script("old/bin/java", "echo 'openjdk version \"11.0.2\"' >&2");
    launch(List.of("JAVA_HOME=" + box.folder.resolve("old"))).isRefused(1, "older than Java 17");

    String tools = "for t in bash readlink mkdir flock; do cp \"$(command -v $t)\" old; done";
    box.start(List.of("sh", "-c", tools)).exits(0);
    String path = "PATH=" + box.folder.resolve("old");
    launch(List.of("JAVA_HOME=", path)).isRefused(1, "Java is missing");
    launch(List.of(JDK, path)).isRefused(1, "Maven is missing");
  }

  private void script(String name, String body) throws IOException {
    Path file = box.folder.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + body + "\n").toFile().setExecutable(true);
  }

  private Command launch(List<String> variables, String... arguments) {
    List<String> line = new ArrayList<>(List.of("env"));
    line.addAll(variables);
    line.add(link.toString());
    line.addAll(List.of(arguments));
    return box.start(line);
  }
}
