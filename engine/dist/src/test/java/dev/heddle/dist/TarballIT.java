package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tarball, unpacked by a user who is not root in a path with a space, and made read-only. */
class TarballIT {
  private static final String ONE_OFF =
      "heddle: no cluster is configured, so starting one on this machine for this job";

  private static Path top;
  private static Path home;

  @BeforeAll
  static void unpack(@TempDir Path folder) throws IOException {
    top = Release.openToAll(folder);
    Files.copy(Release.TARBALL, top.resolve("heddle.tar.gz")).toFile().setReadable(true, false);
    home = top.resolve("my tools/" + Release.NAME);
    user()
        .run(
            """
            mkdir 'my tools' bin home
            tar -xzf heddle.tar.gz -C 'my tools'
            chmod -R a-w 'my tools'
            ln -s "$PWD/my tools"/*/bin/heddle bin
            """)
        .succeeded();
  }

  @AfterAll
  static void allowDeletion() {
    user().run("chmod -R u+w 'my tools'").succeeded();
  }

  @Test
  void runsAJobAndAWordCountWithNoWarning() throws IOException {
    runsJobs(Release.JDK);
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(ints = {17, 25})
  void runsOnTheOtherJdksToo(int version) throws IOException {
    Path jdk = Release.jdk(version);
    assumeTrue(jdk != null, "JDK " + version + " is not beside " + Release.JDK);
    if (!jdk.equals(Release.JDK)) {
      runsJobs(jdk);
    }
    Terminal user = user();
    user.variables.put("JAVA_HOME", jdk.toString());
    String logs =
        user.run(
                """
                trap 'heddle dev stop "dev $$"' EXIT
                eval "$(heddle dev start "dev $$")"
                heddle run -- echo served
                cat "dev $$"/logs/*.log
                """)
            .succeeded();
    assertThat(logs).startsWith("served\n").doesNotContain("WARN", "ERROR", "\tat ");
  }

  @Test
  void runsForAUserWithNoHome() {
    Terminal user = user();
    user.variables.put("HOME", home.toString());
    Terminal.Result run = user.run("heddle run -- echo homeless");
    assertThat(run.succeeded()).isEqualTo("homeless\n");
    assertThat(run.err().lines()).containsExactly(ONE_OFF);
  }

  @Test
  void namesItsVersionAndRefusesAnOldJava() throws IOException {
    Terminal user = user();
    assertThat(user.run("heddle --version").succeeded())
        .isEqualTo("heddle " + Release.VERSION + "\n");

    Terminal.writeProgram(top.resolve("old/bin/java"), "echo 'openjdk version \"11.0.2\"' >&2");
    user.variables.put("JAVA_HOME", top.resolve("old").toString());
    assertThat(user.run("heddle --version").err()).contains("older than Java 17");
  }

  @Test
  void everyoneMayReadItWhateverTheUmaskAndRootOwnsIt() {
    List<String> entries =
        user().run("tar --numeric-owner -tvzf heddle.tar.gz").succeeded().lines().toList();
    assertThat(entries).allMatch(line -> line.matches("(-rw-r--r--|[d-]rwxr-xr-x) 0/0 .*"));
    List<String> names = entries.stream().map(line -> line.replaceAll(".* ", "")).toList();
    assertThat(names)
        .containsAll(
            names.stream()
                .map(name -> Path.of(name).getParent())
                .filter(p -> p != null)
                .map(p -> p + "/")
                .toList())
        .contains(Release.NAME + "/plugins/", Release.NAME + "/conf/yarn-site.xml")
        .noneMatch(name -> name.contains("/target/"));
  }

  @Test
  void libHasExactlyTheClassPath() throws IOException {
    try (JarFile jar = new JarFile(home.resolve("heddle.jar").toFile())) {
      String classPath = jar.getManifest().getMainAttributes().getValue("Class-Path");
      assertThat(jars("lib").map(name -> "lib/" + name))
          .containsExactlyInAnyOrder(classPath.split(" ", -1));
    }
  }

  @Test
  void theNoticesGiveTheLicenceOfEveryLibraryAndOfNoOther() throws IOException {
    List<String> noticed =
        Pattern.compile("(?m)^[\\w.-]+:([\\w.-]+):(\\S+)\n(  (By|Site):.*\n)*  Licence: \\S")
            .matcher(Files.readString(home.resolve("THIRD-PARTY.txt")))
            .results()
            .map(found -> found.group(1) + "-" + found.group(2) + ".jar")
            .toList();
    assertThat(
            Stream.concat(jars("lib"), jars("hadoop"))
                .filter(name -> !name.startsWith("heddle-"))
                .map(name -> name.replace("-native.jar", ".jar")))
        .hasSameElementsAs(noticed);
  }

  @Test
  void completesCommandsAndOptions() {
    String script =
        """
        source "my tools"/*/completion/heddle
        set +e
        offer() { COMP_WORDS=(heddle "$@") COMP_CWORD=$# COMP_LINE="heddle $*"; _complete_heddle; echo "${COMPREPLY[*]}"; }
        offer doc; offer app wh; offer run --ret
        """;
    assertThat(user().run(script).succeeded().lines())
        .containsExactly("doctor", "why", "--retries");
  }

  @Test
  void systemdFindsNoFaultInTheUnits() {
    Terminal user = user();
    assumeTrue(user.run("command -v systemd-analyze").status() == 0, "systemd is not installed");
    Terminal.Result verified =
        user.run(
            """
            mkdir units
            ln -s "$PWD/my tools"/* installed
            for unit in installed/systemd/*.service; do
              sed "s|/opt/heddle|$PWD/installed|g" "$unit" >"units/${unit##*/}"
            done
            ls units
            systemd-analyze verify --man=no units/*
            """);
    assertThat(verified.succeeded().lines()).hasSize(3);
    assertThat(verified.err()).doesNotContain("heddle-");
  }

  private static void runsJobs(Path jdk) throws IOException {
    Terminal user = user();
    user.variables.put("JAVA_HOME", jdk.toString());

    Terminal.Result run = user.run("heddle run -n 4 -- sh -c 'echo $HEDDLE_TASK_INDEX'");
    assertThat(run.succeeded().lines()).containsExactlyInAnyOrder("0", "1", "2", "3");
    assertThat(run.err().lines()).containsExactly(ONE_OFF);

    Terminal.Result count =
        user.run(
            """
            echo 'warp weft warp' >"in $$"
            heddle mr wordcount "in $$" "out $$" >counters
            cat "out $$"/part-r-*
            """);
    assertThat(count.succeeded()).isEqualTo("warp\t2\nweft\t1\n");
    assertThat(count.err().lines()).containsExactly(ONE_OFF);

    String name = jdk.toRealPath().toString().replace('/', '_');
    assertThat(Path.of(top + "/home/.cache/heddle" + home, name + ".jsa")).isNotEmptyFile();
  }

  private static Terminal user() {
    Terminal user = new Terminal(top).unprivileged();
    user.variables.put("HOME", top + "/home");
    user.putOnPath(top.resolve("bin"));
    return user;
  }

  private static Stream<String> jars(String folder) {
    return Stream.of(home.resolve(folder).toFile().list()).filter(name -> name.endsWith(".jar"));
  }
}
