package dev.heddle.mapreduce.job;

import dev.heddle.protocol.Resource;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * How a job runs its maps, or its reducers.
 *
 * @param mostAtOnce how many may run at a time
 */
public record Phase(
    int memoryMb, int vcores, List<String> javaOptions, int mostAttempts, int mostAtOnce) {
  public Resource size() {
    return Resource.of(memoryMb, vcores);
  }

  /** Whether one container can serve both phases. */
  public boolean sharesWorkersWith(Phase other) {
    return memoryMb == other.memoryMb
        && vcores == other.vcores
        && javaOptions.equals(other.javaOptions);
  }

  void write(DataOutputStream out) throws IOException {
    out.writeInt(memoryMb);
    out.writeInt(vcores);
    Wire.writeTexts(out, javaOptions);
    out.writeInt(mostAttempts);
    out.writeInt(mostAtOnce);
  }

  static Phase read(DataInputStream in) throws IOException {
    return new Phase(in.readInt(), in.readInt(), Wire.readTexts(in), in.readInt(), in.readInt());
  }
}
