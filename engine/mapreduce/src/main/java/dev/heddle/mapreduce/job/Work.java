package dev.heddle.mapreduce.job;

import dev.heddle.mapreduce.fs.Location;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a job computes.
 *
 * @param arguments the program's own
 * @param output null for a job whose only result is its counters
 * @param reducers with 0, the maps write the output
 */
public record Work(
    String program,
    Map<String, String> arguments,
    List<Location> inputs,
    @Nullable Location output,
    long splitBytes,
    int reducers) {
  public String argument(String name) {
    return arguments.getOrDefault(name, "");
  }

  public Work withArgument(String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(arguments);
    more.put(name, value);
    return new Work(program, more, inputs, output, splitBytes, reducers);
  }

  void write(DataOutputStream out) throws IOException {
    Wire.writeText(out, program);
    Wire.writeMap(out, arguments);
    Wire.writeList(out, inputs, Wire::writeLocation);
    out.writeBoolean(output != null);
    if (output != null) {
      Wire.writeLocation(out, output);
    }
    out.writeLong(splitBytes);
    out.writeInt(reducers);
  }

  static Work read(DataInputStream in) throws IOException {
    return new Work(
        Wire.readText(in),
        Wire.readMap(in),
        Wire.readList(in, Wire::readLocation),
        in.readBoolean() ? Wire.readLocation(in) : null,
        in.readLong(),
        in.readInt());
  }
}
