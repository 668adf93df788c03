package dev.heddle.mapreduce.job;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;

/**
 * All that the client has decided about a job. It holds secrets.
 *
 * @param sortMb the collector's memory; 0 for a share of the heap
 * @param timeoutMillis how long a task may do nothing; 0 for ever
 * @param settings for plugins and file systems
 * @param secret the shuffle's, in hexadecimal
 */
public record JobSpec(
    String applicationId,
    Work work,
    Phase maps,
    Phase reduces,
    String collector,
    String shuffle,
    int sortMb,
    long timeoutMillis,
    Map<String, String> settings,
    String secret) {
  /** Its name in a container's working folder. */
  public static final String FILE = ".heddle-job";

  public byte[] encode() {
    return Wire.encode(this, (out, job) -> job.write(out));
  }

  public static JobSpec decode(byte[] bytes) throws IOException {
    return Wire.decode(bytes, JobSpec::read);
  }

  @Override
  public String toString() {
    return applicationId;
  }

  private void write(DataOutputStream out) throws IOException {
    Wire.writeText(out, applicationId);
    work.write(out);
    maps.write(out);
    reduces.write(out);
    Wire.writeText(out, collector);
    Wire.writeText(out, shuffle);
    out.writeInt(sortMb);
    out.writeLong(timeoutMillis);
    Wire.writeMap(out, settings);
    Wire.writeText(out, secret);
  }

  private static JobSpec read(DataInputStream in) throws IOException {
    return new JobSpec(
        Wire.readText(in),
        Work.read(in),
        Phase.read(in),
        Phase.read(in),
        Wire.readText(in),
        Wire.readText(in),
        in.readInt(),
        in.readLong(),
        Wire.readMap(in),
        Wire.readText(in));
  }
}
