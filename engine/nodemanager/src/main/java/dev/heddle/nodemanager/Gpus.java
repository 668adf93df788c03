package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.Resource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/** Which container has which GPU. Only the agent's thread touches it. */
final class Gpus {
  static final String VARIABLE = "CUDA_VISIBLE_DEVICES";

  private static final List<String> RESOURCE_NAMES = List.of("yarn.io/gpu", "gpu");
  private static final int MAX_DEVICES = 1024;

  private final Set<String> taken = new HashSet<>();
  private List<String> devices = List.of();
  private int type = -1;

  /** The indexes of the GPUs that a node offers. */
  static List<String> devices(Config config, Resource capacity) {
    long offered = RESOURCE_NAMES.stream().mapToLong(capacity::get).max().orElse(0);
    List<String> listed = config.get(ContainerSettings.GPU_DEVICES);
    if (listed.contains("auto")) {
      listed =
          LongStream.range(0, Math.min(offered, MAX_DEVICES)).mapToObj(Long::toString).toList();
    }
    if (listed.size() < offered) {
      throw config.invalid(
          ContainerSettings.GPU_DEVICES.key(),
          "gives " + listed.size() + " GPUs, but the node offers " + offered);
    }
    return listed.subList(0, (int) offered);
  }

  void offer(List<String> devices) {
    this.devices = devices;
  }

  /** Takes the ResourceManager's resource types, which index a token's amounts. */
  void learnTypes(List<String> types) {
    type =
        RESOURCE_NAMES.stream()
            .mapToInt(types::indexOf)
            .filter(at -> at >= 0)
            .findFirst()
            .orElse(-1);
  }

  /** Gives a container as many as it was granted, or throws. */
  void assign(Launch launch) {
    long wanted = type < 0 ? 0 : launch.token().amount(type);
    List<String> free =
        devices.stream().filter(device -> !taken.contains(device)).limit(wanted).toList();
    if (free.size() < wanted) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          launch.id() + " was granted " + wanted + " GPUs, but only " + free.size() + " are free");
    }
    if (!devices.isEmpty()) {
      launch.assignGpus(free);
    }
    hold(launch);
  }

  void hold(Launch launch) {
    taken.addAll(launch.gpus());
  }

  void release(Launch launch) {
    launch.gpus().forEach(taken::remove);
  }
}
