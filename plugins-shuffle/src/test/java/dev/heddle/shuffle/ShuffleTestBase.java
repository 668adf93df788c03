package dev.heddle.shuffle;

import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.TestJob;
import dev.heddle.spi.contract.TestJob.Reducer;
import dev.heddle.spi.contract.TestNode;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class ShuffleTestBase {
  static final String APPLICATION = "application_1405950053048_0016";
  static final String READ_TIMEOUT = "mapreduce.reduce.shuffle.read.timeout";
  static final String NO_RETRY = "mapreduce.reduce.shuffle.fetch.retry.timeout-ms=0";

  @TempDir Path folder;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  static PluginSettings settings(String... pairs) {
    return key ->
        Stream.of(pairs)
            .filter(pair -> pair.startsWith(key + "="))
            .map(pair -> pair.substring(key.length() + 1))
            .findFirst();
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  TestNode node(String... settings) throws Exception {
    Path own = Files.createTempDirectory(folder, "node");
    return closeLater(new TestNode(own, ShuffleService::new, settings(settings)));
  }

  TestJob job(int maps, int partitions, String... settings) throws IOException {
    return new TestJob(
        new PullShuffle(), folder, APPLICATION, settings(settings), maps, partitions);
  }

  Reducer reduce(TestJob job, MapOutput... outputs) throws IOException {
    return closeLater(job.reduce(0, List.of(outputs)));
  }

  static Path fileOf(TestNode node, MapOutput output) {
    return node.folderOf(APPLICATION)
        .resolve(OutputFile.FOLDER)
        .resolve(OutputFile.name(output.map(), output.attempt()) + OutputFile.SUFFIX);
  }

  static String addressOf(ShuffleNode node) {
    return node.host() + ":" + Wire.port(node.metadata());
  }
}
