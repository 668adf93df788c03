package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.internal.JsonObject;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Starts and stops a cluster of real daemons on this machine.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle dev start /tmp/cluster --nodes 3",
    subcommands = {DevCommand.Start.class, DevCommand.Stop.class})
final class DevCommand {
  @Command(
      name = "start",
      description = {
        "Starts a ResourceManager and NodeManagers on free loopback ports.",
        "Their settings go to DIR/conf, on top of those that --conf names. Run again, it restarts"
            + " whichever daemons are dead, on the same ports."
      },
      footer =
          "%nExample:%n  heddle dev start /tmp/cluster --nodes 3"
              + "%n  heddle run --conf /tmp/cluster/conf -n 4 -- hostname")
  static final class Start extends Subcommand.WithJson {
    private static final int MOST_NODES = 64;

    @Parameters(paramLabel = "DIR", description = "Where the cluster keeps its state and logs.")
    Path folder = Path.of("");

    @Option(
        names = "--nodes",
        paramLabel = "N",
        description = "How many NodeManagers. Default: as many as last time, or 1.")
    @Nullable Integer nodes;

    @Option(
        names = "--rms",
        paramLabel = "1|3",
        description = "How many ResourceManagers; three fail over. Default: as last time, or 1.")
    @Nullable Integer managers;

    @Option(
        names = "--hadoop",
        description =
            "Also serve Hadoop's own clients, believing whatever user name they give. Needs JDK 17"
                + " to 22.")
    boolean hadoop;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A setting for the cluster.")
    Map<String, String> overrides = new LinkedHashMap<>();

    @Override
    void run() throws InterruptedException {
      if (nodes != null && (nodes < 1 || nodes > MOST_NODES)) {
        throw Failure.badInput("--nodes must be from 1 to " + MOST_NODES + ", not " + nodes);
      }
      if (managers != null && managers != 1 && managers != HaSettings.MEMBERS) {
        throw Failure.badInput("--rms must be 1 or 3, not " + managers);
      }
      if (hadoop) {
        DevHadoop.switchOn(overrides);
      }
      try (DevFolder dev = DevFolder.create(folder)) {
        // A restart keeps its own settings, whatever the environment names.
        Path base = dev.isConfigured() && namedConfFolder() == null ? dev.conf() : confFolder();
        Config config = DevSettings.write(dev, base, overrides, nodes, managers, console());
        new DevCluster(dev).start(config, teardown(), console()::note);
        int count = dev.nodePorts().size();
        String address = HaSettings.httpAddresses(config);
        String link =
            TokenCommand.link(
                config,
                ClusterAccess.keys(config)
                    .userToken(
                        System.getProperty("user.name"),
                        Instant.now().plus(TokenCommand.USUAL_LIFETIME)));
        if (json) {
          console()
              .json(
                  JsonObject.of("conf", dev.conf())
                      .put("console", link)
                      .put("resourceManager", address)
                      .put("nodes", count));
        } else {
          console().note("the console, signed in as you: " + link);
          console()
              .note(
                  "the ResourceManager%s at %s and %d %s are ready; to use them:"
                      .formatted(
                          dev.managers() == 1 ? "" : "s",
                          address,
                          count,
                          count == 1 ? "node" : "nodes"));
          String quoted = "'" + dev.conf().toString().replace("'", "'\\''") + "'";
          console().out.line("export YARN_CONF_DIR=" + quoted);
        }
      }
    }
  }

  @Command(
      name = "stop",
      description = "Stops the daemons and their containers. The settings and logs stay.",
      footer = "%nExample:%n  heddle dev stop /tmp/cluster")
  static final class Stop extends Subcommand.WithJson {
    @Parameters(paramLabel = "DIR", description = "The folder that 'dev start' was given.")
    Path folder = Path.of("");

    @Override
    void run() {
      if (namedConfFolder() != null) {
        console().note("ignoring --conf: the cluster's settings are in its own folder");
      }
      try (DevFolder dev = DevFolder.open(folder)) {
        int stopped = new DevCluster(dev).stop();
        if (json) {
          console().json(JsonObject.of("stopped", stopped));
        } else {
          console().note("stopped " + stopped + (stopped == 1 ? " daemon" : " daemons"));
        }
      }
    }
  }
}
