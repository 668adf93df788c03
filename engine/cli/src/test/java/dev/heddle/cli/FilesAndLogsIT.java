package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Files, logs and the example service, through the command line and real daemons. */
class FilesAndLogsIT extends SandboxTestBase {
  @Test
  void filesTravelThroughTheResourceManagerAndLogsOutliveTheNode() throws IOException {
    box.startCluster("-D", "heddle.nodemanager.log.max-file-mb=1");
    byte[] data = new byte[9 << 20];
    new Random(1).nextBytes(data);
    Files.write(box.folder.resolve("data"), data);
    String make = "mkdir env; echo packed >env/a; tar -czf env.tgz -C env .; : >empty; cksum <data";
    String checksum = box.start(List.of("sh", "-c", make)).exits(0).out();

    // The client's files are gone before the master has even asked for a container.
    String line = "run --detach --file data --file empty --archive env.tgz#lib -- sh -c";
    List<String> arguments = new ArrayList<>(List.of(line.split(" ")));
    arguments.add("cksum <data; cat empty lib/a; seq 1000000 >&2");
    String id = box.onCluster(arguments.toArray(String[]::new)).exits(0).out().strip();
    box.start(List.of("rm", "data", "empty", "env.tgz")).exits(0);
    box.onCluster("app", "wait", id).exits(0);
    Path stored = box.cluster.resolve("state/rm-files");
    soon().until(() -> Sandbox.names(stored.resolve("staged-1")).isEmpty());
    soon().until(() -> count(box.cluster, ".gathered") == 1);

    box.killDaemon("nm-1");
    String logs = box.onCluster("app", "logs", id).exits(0).out();
    assertThat(logs.length()).isLessThan(1 << 20);
    assertThat(logs)
        .contains(checksum + "packed\n", "<==\n1\n2\n", "bytes were cut here", "log.max-file-mb")
        .endsWith("999999\n1000000\n");
    assertThat(box.onCluster("app", "logs", "-f", id).exits(0).out())
        .contains("packed\n", "bytes were cut here");

    box.killDaemon("rm");
    box.startCluster();
    assertThat(box.onCluster("app", "logs", id).exits(0).out().equals(logs)).isTrue();
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void runSaysWhatWasCutWhileItWasNotReading() throws IOException {
    box.startCluster("-D", "heddle.nodemanager.log.max-file-mb=1");
    String script = "echo first; until [ -e \"$0\" ]; do sleep 0.02; done; seq 3000000";
    Command run = box.onCluster("run", "--", "sh", "-c", script, box.folder + "/go");
    soon().until(() -> run.out().equals("first\n"));
    box.signal("STOP", run.process().pid());
    Files.createFile(box.folder.resolve("go"));
    soon().until(() -> count(box.cluster, ".stdout.cut") > 0);
    box.signal("CONT", run.process().pid());

    assertThat(run.exits(1).err())
        .contains("the stdout of task 0: ", "bytes were cut", "incomplete");
    assertThat(run.out().endsWith("\n3000000\n")).isTrue();
    assertThat(run.out().indexOf(0)).isNegative();
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void theExampleServiceOutlivesAContainerAndAMissingOneFailsTheJobAtOnce() throws IOException {
    Path example = Sandbox.ROOT.resolve("examples/aux-service/src/main");
    String classes = box.folder + "/classes";
    Path plugins = box.folder.resolve("plugins");
    Path jar = Files.createDirectories(plugins.resolve("notes")).resolve("notes.jar");
    String source = example + "/java/com/example/notes/NoteService.java";
    tool("javac", "-cp", Sandbox.ROOT + "/spi/target/classes", "-d", classes, source);
    tool("jar", "cf", jar.toString(), "-C", classes, ".", "-C", example + "/resources", ".");
    box.startCluster(
        "-D", "heddle.plugins.dir=" + plugins, "-D", "yarn.nodemanager.aux-services=notes");

    String script =
        """
        if [ $HEDDLE_TASK_INDEX = 0 ]; then echo left behind >"${LOCAL_DIRS%%,*}/note"; exit; fi
        echo $NM_AUX_SERVICE_notes | base64 -d; echo " $(basename "${LOCAL_DIRS%%,*}")"
        until [ -e "$0" ]; do sleep 0.02; done
        """;
    Command run =
        box.onCluster(
            "run",
            "-n",
            "2",
            "--service",
            "notes=sesame",
            "--",
            "sh",
            "-c",
            script,
            box.folder + "/go");
    soon().until(() -> run.out().endsWith("\n"));
    URI note = URI.create("http://localhost:" + run.out().strip().replace(' ', '/'));
    soon().until(() -> fetch(note).equals("left behind\n"));
    Files.createFile(box.folder.resolve("go"));
    run.exits(0);
    soon().until(() -> fetch(note).equals("403"));

    assertThat(
            box.onCluster("run", "--retries", "9", "--service", "mapreduce_shuffle", "true")
                .exits(1)
                .err())
        .containsOnlyOnce("\"mapreduce_shuffle\", and this node runs only notes, heddle_shuffle")
        .contains("yarn.nodemanager.aux-services")
        .doesNotContain("again");
    box.stopCluster();
  }

  @Test
  void aFileUrlMayHaveOneSlashAndSpaces() throws IOException {
    Path file = Files.writeString(box.folder.resolve("a b"), "here");
    assertThat(box.heddle("run", "--file", "file:" + file, "cat", "a b").exits(0).out())
        .isEqualTo("here");
  }

  @Test
  void theOneOffClusterLoadsArchiveCodeOnlyForAnArchive() throws IOException {
    box.start(List.of("sh", "-c", "echo 'echo packed' >a; tar -cf 'a#1.tar' a")).exits(0);
    assertThat(box.heddle("run", "--archive", "a#1.tar", "sh", "a#1.tar/a").exits(0).out())
        .isEqualTo("packed\n");

    List<String> line = box.heddleLine("run", "--file", "a#b", "./b");
    line.add(1, "-Xlog:class+load:file=classes.txt");
    assertThat(box.start(line).exits(0).out()).isEqualTo("packed\n");
    assertThat(Files.readAllLines(box.folder.resolve("classes.txt")))
        .anyMatch(loaded -> loaded.contains("nodemanager.Fetcher "))
        .noneMatch(loaded -> loaded.contains("commons.compress") || loaded.contains("AuxiliaryS"));
  }

  private static void tool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }

  private static String fetch(URI note) throws IOException {
    HttpURLConnection call = (HttpURLConnection) note.toURL().openConnection();
    call.setRequestProperty("Note-Key", "sesame");
    return call.getResponseCode() == 200
        ? new String(call.getInputStream().readAllBytes(), UTF_8)
        : Integer.toString(call.getResponseCode());
  }

  private static long count(Path folder, String name) {
    return Sandbox.names(folder).stream()
        .mapToLong(child -> child.equals(name) ? 1 : count(folder.resolve(child), name))
        .sum();
  }
}
