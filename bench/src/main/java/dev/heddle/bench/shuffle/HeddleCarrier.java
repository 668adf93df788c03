package dev.heddle.bench.shuffle;

import dev.heddle.bench.shuffle.Load.Digest;
import dev.heddle.shuffle.PullShuffle;
import dev.heddle.shuffle.ShuffleService;
import dev.heddle.shuffle.format.OutputFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The whole shuffle with its default settings: a new consumer for each partition. */
final class HeddleCarrier implements Carrier {
  private final Load load;
  private final LocalShuffle shuffle;
  private final LocalShuffle.Job job;

  HeddleCarrier(Load load, Path folder) throws Exception {
    this.load = load;
    shuffle =
        new LocalShuffle(new PullShuffle(), new ShuffleService(), key -> Optional.empty(), folder);
    job = shuffle.startJob(load.maps(), load.partitions());
    for (int map = 0; map < load.maps(); map++) {
      write(map);
    }
  }

  Path fileOf(int map) {
    return job.folder
        .resolve(OutputFile.FOLDER)
        .resolve(OutputFile.name(map, 0) + OutputFile.SUFFIX);
  }

  @Override
  public void fetch(int partition, @Nullable Digest digest)
      throws IOException, InterruptedException {
    long fetched = job.fetch(partition, digest);
    if (fetched != load.bytesPerPartition()) {
      throw new IOException("Heddle fetched " + fetched + " bytes");
    }
  }

  @Override
  public void close() throws IOException {
    shuffle.close();
  }

  private void write(int map) throws IOException {
    job.write(
        map,
        out -> {
          for (int partition = 0; partition < load.partitions(); partition++) {
            out.startPartition(partition);
            load.write(map, partition, out);
          }
        });
  }
}
