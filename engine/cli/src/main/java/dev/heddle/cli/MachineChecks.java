package dev.heddle.cli;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.Printable;
import dev.heddle.nodemanager.PolicingSurvey;
import dev.heddle.runtime.StartException;
import dev.heddle.transport.DriverFolder;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code heddle doctor} asks of the JDK and the kernel. */
final class MachineChecks {
  private static final String BUFFERS = "socket buffers";

  /** What the Aeron driver asks for. */
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  private MachineChecks() {}

  static Finding java(Config config) {
    String found = "Java " + Runtime.version() + " in " + System.getProperty("java.home");
    if (config.get(HadoopSettings.ENABLED)) {
      try {
        HadoopJars.requireSuitableJdk();
      } catch (ConfigException e) {
        return Finding.problem("java", e);
      }
    }
    return ModuleLayer.boot().findModule("jdk.compiler").isPresent()
        ? Finding.ok("java", found)
        : Finding.warning(
            "java",
            found + " is not a whole JDK, so a ResourceManager keeps its history on the heap");
  }

  static Finding sharedMemory(Path folder) {
    long free = Files.isWritable(folder) ? folder.toFile().getUsableSpace() : 0;
    String found = folder + " has " + (free >> 20) + " MiB free for this user";
    return free >= DriverFolder.ROOM_NEEDED
        ? Finding.ok("shared memory", found)
        : Finding.warning(
            "shared memory",
            "%s, so Aeron's buffers go to the temporary folder; give it %d MiB"
                .formatted(found, DriverFolder.ROOM_NEEDED >> 20));
  }

  /** Asks a socket, since a network namespace may hide the kernel's setting. */
  static Finding socketBuffers() {
    try (DatagramChannel channel = DatagramChannel.open()) {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, RECEIVE_BUFFER_BYTES);
      return socketBuffers(channel.getOption(StandardSocketOptions.SO_RCVBUF));
    } catch (IOException e) {
      return Finding.problem(BUFFERS, "cannot open a UDP socket: " + Printable.reason(e));
    }
  }

  static Finding socketBuffers(int granted) {
    String found = "a UDP socket may buffer " + (granted >> 10) + " KiB";
    return granted >= RECEIVE_BUFFER_BYTES
        ? Finding.ok(BUFFERS, found)
        : Finding.warning(
            BUFFERS,
            found
                + ", so a burst from many nodes is dropped and sent again; set the sysctl"
                + " net.core.rmem_max to "
                + RECEIVE_BUFFER_BYTES);
  }

  static Finding cgroups(Config config) {
    try {
      PolicingSurvey survey = PolicingSurvey.of(config);
      return survey.asAsked()
          ? Finding.ok("cgroups", survey.text())
          : Finding.warning("cgroups", survey.text());
    } catch (StartException | ConfigException e) {
      return Finding.problem("cgroups", e);
    }
  }
}
