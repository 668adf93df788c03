package dev.heddle.cli;

import static dev.heddle.cli.Sandbox.soon;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import dev.heddle.spi.service.AuxiliaryService;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Jobs on a development cluster that loses nodes, files and masters under them. */
class MapReduceFaultsIT extends MapReduceTestBase {
  private static final String ONE_CORE = "-Dyarn.nodemanager.resource.cpu-vcores=1";

  /** The first maps wait until each node runs one. A node's name is in its containers' paths. */
  private static final String MAPPER =
      "touch \"$BOX/marks/$(echo \"$LOG_DIRS\" | grep -o 'nm-[0-9]')\";"
          + " until [ $(ls \"$BOX/marks\" | wc -l) = $NODES ]; do sleep 0.1; done; cat";

  /** Reducer 1 waits for the gate. It has fetched its input by then. */
  private static final String REDUCER =
      "echo $mapreduce_task_partition >>\"$BOX/reducers\";"
          + " [ $mapreduce_task_partition != 1 ] || until [ -e \"$BOX/gate\" ]; do sleep 0.1; done;"
          + " uniq -c";

  private static final String IN_TURN =
      "-Dmapreduce.job.reduces=4 -Dmapreduce.job.running.reduce.limit=1";

  @BeforeEach
  void makeInput() {
    shell("mkdir in marks; for i in $(seq 8); do seq $i 3000 >in/$i; done");
  }

  @AfterEach
  void stopCluster() {
    box.stopCluster();
  }

  @Test
  @Tag("slow")
  void mapsRunAgainWhenTheirNodeIsKilled() throws IOException {
    box.startCluster("--nodes", "3", ONE_CORE);
    Command job = start(3, IN_TURN + " -Dmapreduce.reduce.shuffle.fetch.retry.timeout-ms=1000");
    awaitGate();

    Path mastersFolder = Files.readSymbolicLink(Path.of("/proc/" + master().pid(), "cwd"));
    box.killDaemon(mastersFolder.toString().contains("nm-1") ? "nm-2" : "nm-1");
    shell("touch gate");

    assertRight(job, 4);
    assertThat(counter(job, "LOST_MAP_OUTPUTS")).isPositive();
    assertThat(counter(job, "FAILED_ATTEMPTS")).isZero();
  }

  @Test
  @Tag("slow")
  void aCorruptOutputIsMadeAgainThoughAReducerHoldsTheOnlyRoom() throws IOException {
    box.startCluster(ONE_CORE, "-Dyarn.nodemanager.resource.memory-mb=2048");
    Command job = start(1, IN_TURN);
    awaitGate();

    Path output = Path.of(shell("find \"$PWD/cluster\" -name '3_1.out'").strip());
    byte[] bytes = Files.readAllBytes(output);
    bytes[bytes.length * 7 / 8] ^= 1;
    Files.write(output, bytes);
    shell("touch gate");

    assertRight(job, 4);
    assertThat(counter(job, "LOST_MAP_OUTPUTS")).isEqualTo(1);
    assertThat(counter(job, "FAILED_ATTEMPTS")).isZero();
    assertThat(job.err()).contains("map 3 was lost", "needs its room");
  }

  @Test
  void aNewMasterKeepsThePartsThatAreCommitted() {
    box.startCluster(ONE_CORE);
    Command job = start(1, IN_TURN);
    awaitGate();

    master().destroyForcibly();
    soon().until(() -> reducersRun().equals(List.of("0", "1", "1")));
    assertThat(box.folder.resolve("out")).doesNotExist();
    shell("touch gate");

    assertRight(job, 4);
    assertThat(counter(job, "RECOVERED_TASKS")).isEqualTo(1);
    assertThat(reducersRun()).containsExactly("0", "1", "1", "2", "3");
  }

  @Test
  @Tag("slow")
  void mapsAndReducersOfDifferentSizesTakeTurnsInTheOnlyRoom() {
    box.startCluster(ONE_CORE, "-Dyarn.nodemanager.resource.memory-mb=3072");
    shell("touch gate");

    Command job =
        start(1, IN_TURN + " -Dmapreduce.map.memory.mb=1100 -Dmapreduce.reduce.java.opts=-Xmx300m");

    assertRight(job, 4);
    assertThat(counter(job, "CONTAINERS")).isEqualTo(2);
    mr("wordcount in big -Dmapreduce.map.memory.mb=3000")
        .isRefused(2, "beside the job's ApplicationMaster");
  }

  @Test
  @Tag("slow")
  void mapsRunElsewhereWhenAShuffleServiceHangs() throws IOException {
    String smallNodes = "-Dyarn.nodemanager.resource.memory-mb=2048";
    box.startCluster("--nodes", "2", ONE_CORE, smallNodes);
    startSilentNodes(3);
    shell("touch gate");

    Command job =
        start(3, "-Dmapreduce.job.reduces=30 -Dmapreduce.reduce.shuffle.read.timeout=5000");

    assertRight(job, 30);
    assertThat(counter(job, "LOST_MAP_OUTPUTS")).isPositive();
    assertThat(counter(job, "FAILED_ATTEMPTS")).isZero();
  }

  @Test
  @Tag("slow")
  void theJobFailsWhenEveryShuffleServiceHangs() throws IOException {
    startSilentNodes(3);

    Command job =
        start(3, "-Dmapreduce.job.reduces=30 -Dmapreduce.reduce.shuffle.read.timeout=2000");

    assertThat(job.exits(1).err()).containsPattern("127\\.0\\.0\\.1:[0-9]+.* sent nothing");
    assertThat(box.folder.resolve("out")).doesNotExist();
    assertNothingIsStaged();
  }

  /** Grows the cluster to so many nodes. Those that already run keep their real service. */
  private void startSilentNodes(int nodes) throws IOException {
    Path plugins = box.folder.resolve("plugins");
    Path jar = Files.createDirectories(plugins.resolve("silent")).resolve("silent.jar");
    String service = SilentShuffleService.class.getName();
    String classFile = service.replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream code = getClass().getResourceAsStream("/" + classFile)) {
      out.putNextEntry(new JarEntry(classFile));
      code.transferTo(out);
      out.putNextEntry(new JarEntry("META-INF/services/" + AuxiliaryService.class.getName()));
      out.write(service.getBytes(UTF_8));
    }
    box.startCluster(
        "--nodes",
        Integer.toString(nodes),
        ONE_CORE,
        "-Dheddle.plugins.dir=" + plugins,
        "-Dyarn.nodemanager.aux-services.heddle_shuffle.class=" + service);
  }

  private Command start(int nodes, String settings) {
    return mr(
        "stream in out --env NODES=" + nodes + " " + settings,
        "--env",
        "BOX=" + box.folder,
        "--mapper",
        MAPPER,
        "--reducer",
        REDUCER);
  }

  private void awaitGate() {
    soon().until(() -> reducersRun().contains("1"));
  }

  private List<String> reducersRun() {
    Path file = box.folder.resolve("reducers");
    return Files.exists(file) ? new String(Sandbox.read(file), UTF_8).lines().toList() : List.of();
  }

  private ProcessHandle master() {
    return box.processes().stream()
        .filter(process -> process.info().command().orElse("").endsWith("/java"))
        .filter(process -> process.info().commandLine().orElse("").endsWith(".JobMaster"))
        .findFirst()
        .orElseThrow();
  }

  private void assertRight(Command job, int parts) {
    job.exits(0);
    assertWhole("out", parts);
    shell("sort in/* | uniq -c | sort | cmp - <(sort out/part-*)");
    assertThat(counter(job, "MAP_INPUT_RECORDS")).isEqualTo(23_972);
    assertThat(counter(job, "OUTPUT_RECORDS")).isEqualTo(3_000);
  }
}
