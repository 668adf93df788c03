package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the pages that need a checkout, in a clone whose path has a space. Its Maven has a local
 * repository of its own, and fetches only from this build's.
 */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CloneIT {
  private static Path top;

  @TempDir Path scratch;

  @BeforeAll
  static void cloneTheSources(@TempDir Path folder) throws IOException {
    top = folder.toRealPath();
    Terminal setUp = new Terminal(top);
    assumeTrue(setUp.run("hash git").status() == 0, "git is not installed");
    setUp
        .run(
            """
            git init -q --bare origin
            export GIT_DIR=$PWD/origin GIT_WORK_TREE=%s
            git add -A
            git -c user.name=test -c user.email=test@localhost commit -qm 'The sources as they are'
            unset GIT_DIR GIT_WORK_TREE
            git clone -q "file://$PWD/origin" 'fresh clone'
            mkdir bin
            ln -s "$PWD/fresh clone/heddle" bin
            """
                .formatted(Terminal.quote(Release.ROOT)))
        .succeeded();
    Path fetched = Path.of(System.getProperty("maven.repository"));
    Path settings =
        Files.writeString(
            top.resolve("settings.xml"),
            """
            <settings>
              <localRepository>%s</localRepository>
              <mirrors><mirror><id>build</id><mirrorOf>*</mirrorOf><url>%s</url></mirror></mirrors>
            </settings>
            """
                .formatted(top.resolve("repository"), fetched.toUri()));
    Terminal.writeProgram(
        top.resolve("bin/mvn"),
        "exec %s -s %s -Dstyle.color=never \"$@\""
            .formatted(
                Terminal.quote(Path.of(System.getProperty("maven.home"), "bin/mvn")), settings));
  }

  /**
   * On JDK 25 if that is here, since it warns of most. This test is itself a part of the one
   * command that it leaves out.
   */
  @Test
  @Order(1)
  void theReadmeWorksAtOnceWithNoWarning() throws IOException {
    Terminal terminal = terminal();
    terminal.variables.put(
        "JAVA_HOME", Objects.requireNonNullElse(Release.jdk(25), Release.JDK).toString());
    String commands = new Page("README.md").commands().replaceFirst("(?m)^mvn verify.*\n", "");
    Terminal.Result result = terminal.follow(commands, scratch);

    assertThat(result.succeeded().lines().limit(4)).containsExactlyInAnyOrder("0", "1", "2", "3");
    assertThat(result.err()).doesNotContainIgnoringCase("warning");
    assertThat(scratch.resolve("counts/_SUCCESS")).exists();
    assertThat(terminal.folder.resolve("report.html")).isNotEmptyFile();
    assertThat(terminal.folder.resolve("target/" + Release.NAME + ".tar.gz")).doesNotExist();
    assertThat(terminal.folder.resolve("spi/target")).isDirectoryNotContaining("glob:**javadoc*");
  }

  @Test
  void anApplicationIsBuiltFromTheInstalledClient() throws IOException {
    assertThat(follow(Page.doc("applications").commands()))
        .contains("SUCCEEDED: 4 of 4 containers said hello", "Hello from container_");

    assertThat(installed("client", "sources")).contains("dev/heddle/client/MasterClient.java");
    assertThat(installed("client", "javadoc"))
        .contains("dev/heddle/client/MasterClient.html")
        .noneMatch(name -> name.matches("dev/heddle/client/(internal|run)/.*"));
    assertThat(installed("protocol", "javadoc"))
        .contains("dev/heddle/protocol/Submission.html")
        .noneMatch(name -> name.contains("/internal/"));
  }

  @Test
  void theExamplePluginsRunAndOneIsBuiltFromTheInstalledSpi() throws IOException {
    assertThat(follow(Page.doc("plugins").commands()))
        .containsPattern("policy +express .*/plugins/policy/express-policy.jar");
    assertThat(follow(Page.doc("writing-policies").commands())).contains("root.express");
    assertThat(follow(Page.doc("auxiliary-services").commands())).containsPattern("port \\d+");
    follow(Page.doc("sort-and-shuffle").commandsUnder("Writing a shuffle"));
    assertThat(scratch.resolve("counts/part-r-00000")).content().contains("\nApache\t");

    String pom =
        new Page("examples/hello/pom.xml")
            .text()
            .replaceFirst(
                "(?s)<dependency>.*</dependency>", Page.doc("plugins").blocks("xml").get(0).code());
    Files.writeString(Files.createDirectory(scratch.resolve("mine")).resolve("pom.xml"), pom);
    assertThat(follow("cp -R examples/policy/src /tmp/mine; cd /tmp/mine; mvn -B test"))
        .containsPattern("Tests run: [1-9]\\d*, Failures: 0, .* in .*ExpressPolicyTest");
    assertThat(installed("spi", "sources")).contains("dev/heddle/spi/policy/Policy.java");
    assertThat(installed("spi", "javadoc")).contains("dev/heddle/spi/policy/Policy.html");
  }

  private String follow(String commands) {
    return terminal().follow(commands, scratch).succeeded();
  }

  private static Terminal terminal() {
    Terminal terminal = new Terminal(top.resolve("fresh clone"));
    terminal.putOnPath(top.resolve("bin"));
    return terminal;
  }

  private static List<String> installed(String module, String classifier) throws IOException {
    String jar =
        "repository/dev/heddle/heddle-%s/%s/heddle-%1$s-%2$s-%3$s.jar"
            .formatted(module, Release.VERSION, classifier);
    try (ZipFile zip = new ZipFile(top.resolve(jar).toFile())) {
      return zip.stream().map(ZipEntry::getName).toList();
    }
  }
}
