package dev.heddle.config;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The rule of thumb for sizing containers and tasks, applied to one machine.
 *
 * @param offeredMb what is left for containers after the system's part
 */
public record MemoryAdvice(
    long offeredMb, long vcores, long containers, long mapMb, long reduceMb) {
  private static final long GB = 1024;
  private static final long GRAIN_MB = 128;

  public static MemoryAdvice forMachine(long memoryMb, int cores) {
    long smallest =
        memoryMb < 4 * GB ? 256 : memoryMb < 8 * GB ? 512 : memoryMb < 24 * GB ? GB : 2 * GB;
    long offered = memoryMb * 4 / 5;
    if (offered < 2 * smallest || offered > Integer.MAX_VALUE || cores < 1 || cores > 1_000_000) {
      throw new ConfigException(
          "no advice for "
              + memoryMb
              + " MB and "
              + cores
              + " cores: a node needs 640 MB to 2 PB, and 1 to 1000000 cores");
    }
    long containers = Math.min(2L * cores, offered / smallest);
    long map = Math.max(smallest, offered / containers / GRAIN_MB * GRAIN_MB);
    return new MemoryAdvice(offered, Math.max(cores, containers), containers, map, 2 * map);
  }

  static long heapFor(long containerMb) {
    return containerMb * 4 / 5;
  }

  /** The settings, by the name of the file that takes them. */
  public Map<String, Map<String, String>> settings() {
    Map<String, String> yarn = new LinkedHashMap<>();
    yarn.put(NodeSettings.MEMORY_MB.key(), Long.toString(offeredMb));
    yarn.put(NodeSettings.VCORES.key(), Long.toString(vcores));
    yarn.put(SchedulerSettings.MINIMUM_MB.key(), Long.toString(mapMb));
    yarn.put(SchedulerSettings.MAXIMUM_MB.key(), Long.toString(offeredMb));
    yarn.put(SchedulerSettings.MAXIMUM_VCORES.key(), Long.toString(vcores));
    Map<String, String> mapred = new LinkedHashMap<>();
    mapred.put("mapreduce.map.memory.mb", Long.toString(mapMb));
    mapred.put("mapreduce.map.java.opts", "-Xmx" + heapFor(mapMb) + "m");
    mapred.put("mapreduce.reduce.memory.mb", Long.toString(reduceMb));
    mapred.put("mapreduce.reduce.java.opts", "-Xmx" + heapFor(reduceMb) + "m");
    mapred.put("yarn.app.mapreduce.am.resource.mb", Long.toString(mapMb));
    mapred.put("yarn.app.mapreduce.am.command-opts", "-Xmx" + heapFor(mapMb) + "m");
    Map<String, Map<String, String>> files = new LinkedHashMap<>();
    files.put(SiteFiles.YARN, yarn);
    files.put(SiteFiles.MAPRED, mapred);
    return files;
  }
}
