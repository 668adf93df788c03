package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a NodeManager that started here, as this user, could hold its containers. Unlike a start, the
 * survey makes and joins no cgroup.
 *
 * @param asAsked whether that is as much as the settings ask for
 */
public record PolicingSurvey(boolean asAsked, String text) {
  /**
   * Looks at the machine.
   *
   * @throws dev.heddle.runtime.StartException or a {@code ConfigException}, if no NodeManager would
   *     start
   */
  public static PolicingSurvey of(Config config) {
    return of(config, OwnCgroups.read());
  }

  static PolicingSurvey of(Config config, OwnCgroups own) {
    Supervisor supervisor = Supervisor.plain();
    String wanted = config.get(ContainerSettings.CGROUPS);
    boolean any = wanted.equals("auto");
    Path unified = own.folder(OwnCgroups.UNIFIED);
    if ((any || wanted.equals("v2")) && isWritable(unified) && offersMemory(unified)) {
      return new PolicingSurvey(
          true, "cgroup v2 can limit containers, if the NodeManager has a cgroup to itself");
    }
    if ((any || wanted.equals("v1")) && isWritable(own.folder("memory"))) {
      return new PolicingSurvey(true, "cgroup v1 can limit containers");
    }
    String polled = "; memory is polled, and the CPU is not limited";
    if (wanted.equals("v2") && isWritable(unified)) {
      return new PolicingSurvey(false, "cgroup v2 has no memory controller here" + polled);
    }
    if (!any && !wanted.equals("off")) {
      throw config.invalid(
          ContainerSettings.CGROUPS.key(),
          "is " + wanted + ", but this user cannot write such a cgroup");
    }
    String cause = any ? "this user can write no memory cgroup" : "cgroups are switched off";
    if (supervisor.asSubreaper() == null) {
      return new PolicingSurvey(
          false, cause + polled + "; install perl, or a container's processes can escape");
    }
    return new PolicingSurvey(
        !any, cause + polled + (any ? "; heddle-nm.service gives a node its own cgroup" : ""));
  }

  private static boolean isWritable(@Nullable Path cgroup) {
    return cgroup != null
        && Files.isWritable(cgroup)
        && Files.isWritable(cgroup.resolve(Cgroup.PROCESSES));
  }

  private static boolean offersMemory(@Nullable Path cgroup) {
    if (cgroup == null) {
      return false;
    }
    try {
      String controllers = Files.readString(cgroup.resolve("cgroup.controllers"));
      return List.of(controllers.strip().split(" ", -1)).contains("memory");
    } catch (IOException e) {
      return false;
    }
  }
}
