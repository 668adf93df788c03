package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.SubmissionJson;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HadoopLaunchTest extends NodeFixture {
  @BeforeEach
  void start() throws InterruptedException {
    settings.put(NodeSettings.ADMIN_ENV.key(), "SITE=$SITE:admin");
    startNode();
  }

  @Test
  void variablesExpandInOrderOfNeedAndTheNodesOwnStand() {
    Map<String, String> variables = new LinkedHashMap<>();
    variables.put("FIRST", "{{SECOND}}<CPS>${THIRD}<CPS>$UNSET<CPS>$CONTAINER_ID");
    variables.put("SECOND", "$THIRD/b");
    variables.put("THIRD", "c");
    variables.put("CONTAINER_ID", "forged");
    variables.put("USER", "root");
    variables.put("PATH", "/nowhere:$PATH");
    variables.put("SITE", "job");
    variables.put("odd.name", "a<CPS>b");
    ContainerId id =
        start(
            launch("echo $FIRST $USER $LOGNAME ${PATH%%:*} $SITE; printenv odd.name", variables)
                .build());
    assertThat(end(id).exitStatus()).isZero();
    assertThat(log(id, "stdout")).isEqualTo("c/b:c::" + id + " etl etl /nowhere job:admin\na:b\n");
  }

  @Test
  void aLongChainOfReferencesResolves() {
    Map<String, String> variables = new LinkedHashMap<>();
    for (int i = 0; i < 10_000; i++) {
      variables.put("V" + i, i == 9_999 ? "end" : "$V" + (i + 1));
    }
    assertThat(output(launch("echo $V0", variables).build())).isEqualTo("end\n");
  }

  @Test
  void twoShellsReadTheCommandWhichFindsWhatHadoopProvides() {
    String command =
        "printf '%s\\n' '$JAVA_HOME' '\\$JAVA_HOME' \\\"a  b\\\" <ADD_OPENS>;"
            + " [ $JVM_PID = \\$\\$ -a -d tmp -a -x {{JAVA_HOME}}/bin/java -a <LOG_DIR> = $LOG_DIRS ]"
            + " && head -c4 '$HADOOP_TOKEN_FILE_LOCATION'";
    assertThat(
            output(launch(command, Map.of("JAVA_HOME", System.getProperty("java.home"))).build())
                .lines())
        .startsWith(
            System.getProperty("java.home"),
            "$JAVA_HOME",
            "a  b",
            "--add-opens=java.base/java.lang=ALL-UNNAMED")
        .endsWith("HDTS");
  }

  @Test
  void aFailureQuotesTheMastersOwnErrorFile() {
    ContainerId id =
        start(
            launch("(echo no such class >&2; exit 1) 2><LOG_DIR>/AppMaster.stderr", Map.of())
                .build());
    assertThat(end(id).diagnostics()).contains("status 1").endsWith("no such class");
  }

  @Test
  void mapReducesLogSettingsComeLastOnTheClassPath() {
    String command = "echo ${CLASSPATH%:*}; cat '${CLASSPATH##*:}'/container-log4j.properties";
    assertThat(output(launch(command, Map.of("CLASSPATH", "job.jar")).build()))
        .startsWith("job.jar\n")
        .contains("log4j.appender.CLA=org.apache.hadoop.yarn.ContainerLogAppender");
  }

  @Test
  void theSuffixDecidesWhatIsUnpackedAndFoldersAreCopied() throws IOException {
    Path jars = Files.createDirectories(folder.resolve("libjars/deep")).getParent();
    for (String name : List.of("a.jar", ".a.jar.crc", "deep/b.txt")) {
      Files.writeString(jars.resolve(name), name);
    }
    LaunchContext launch =
        launch("find -L . -type f ! -name '.heddle*' | sort; cat deep/b.txt", Map.of())
            .localResource("job.jar", resource(zip("job.jar"), LocalResource.Type.PATTERN))
            .localResource("zip", resource(zip("x.ZIP"), LocalResource.Type.PATTERN))
            .localResource(
                HadoopLaunch.path("./sub//war"), resource(zip("x.war"), LocalResource.Type.ARCHIVE))
            .localResource("libjars/*", resource(jars, LocalResource.Type.FILE))
            .build();
    assertThat(output(launch).lines())
        .containsExactlyInAnyOrder(
            "./a.jar",
            "./container_tokens",
            "./deep/b.txt",
            "./job.jar/job.jar",
            "./job.jar/lib/in.jar",
            "./sub/war",
            "./zip/Main.class",
            "./zip/lib/in.jar",
            "deep/b.txt");
  }

  @Test
  void hadoopsRestShapeIsSuchALaunch() {
    String json =
        """
        {"commands": {"command": "echo {{WORDS}}; od -An -tx1 container_tokens"},
         "environment": {"entry": [{"key": "WORDS", "value": "a<CPS>b"}]},
         "credentials": {"tokens": null, "secrets": {"entry": [{"key": "k", "value": "-_8"}]}},
         "application-acls": null}
        """;
    LaunchContext launch =
        SubmissionJson.readLaunch(Json.parse(json.getBytes(StandardCharsets.UTF_8)));
    assertThat(output(launch)).isEqualTo("a:b\n 48 44 54 53 00 00 01 01 6b 02 fb ff\n");
  }

  private static LaunchContext.Builder launch(String command, Map<String, String> variables) {
    return HadoopLaunch.builder(List.of(command), variables);
  }

  private static LocalResource resource(Path path, LocalResource.Type type) throws IOException {
    return HadoopLaunch.resource(
        path.toFile().toURI(),
        type,
        "lib/.*",
        Visibility.APPLICATION,
        Files.getLastModifiedTime(path).toMillis());
  }

  private Path zip(String name) throws IOException {
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(folder.resolve(name)))) {
      zip.putNextEntry(new ZipEntry("Main.class"));
      zip.putNextEntry(new ZipEntry("lib/in.jar"));
    }
    return folder.resolve(name);
  }
}
