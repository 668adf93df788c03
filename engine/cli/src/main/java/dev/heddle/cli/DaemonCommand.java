package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.nodemanager.RelayDaemon;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManagerDaemon;
import dev.heddle.runtime.Halt;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a daemon in the foreground until a signal ends it. */
abstract class DaemonCommand extends Subcommand {
  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A setting, over the files' own.")
  Map<String, String> overrides = new LinkedHashMap<>();

  /** Starts the daemon under the teardown, and blocks. */
  abstract void serve(Config config, ClusterKeys keys) throws InterruptedException;

  @Override
  final void run() throws InterruptedException {
    Logging.forDaemon();
    Thread.setDefaultUncaughtExceptionHandler((thread, bug) -> Halt.onBug(bug));
    Config config = Config.load(confFolder(), overrides);
    config.check();
    serve(config, ClusterAccess.keys(config));
  }

  @Command(
      description = "Runs a ResourceManager in the foreground. It takes up where it left off.",
      footer = "%nExample:%n  heddle rm --conf /etc/heddle")
  static final class ResourceManagerCommand extends DaemonCommand {
    @Override
    void serve(Config config, ClusterKeys keys) {
      AuditFile.open(config, "rm-" + ResourceManagerDaemon.httpAddress(config).port());
      throw teardown()
          .open(() -> new ResourceManagerDaemon(config, keys), ResourceManagerDaemon::close)
          .awaitFailure();
    }
  }

  @Command(
      description = "Runs a NodeManager in the foreground. Stopping it stops its containers.",
      footer =
          "%nExample:%n  heddle nm --conf /etc/heddle -D yarn.nodemanager.resource.cpu-vcores=8")
  static final class NodeManagerCommand extends DaemonCommand {
    @Override
    void serve(Config config, ClusterKeys keys) throws InterruptedException {
      AuditFile.open(config, "nm-" + config.get(NodeSettings.HTTP_ADDRESS).port());
      teardown().open(() -> NodeManager.start(config, keys, Clock.systemUTC()), NodeManager::close);
      config.warnings().forEach(line -> LoggerFactory.getLogger(Config.class).warn("{}", line));
      new CountDownLatch(1).await();
    }
  }

  @Command(
      description = "Runs a relay in the foreground, which carries a few thousand nodes' traffic.",
      footer = "%nExample:%n  heddle relay --conf /etc/heddle -D heddle.relay.hostname=0.0.0.0")
  static final class RelayCommand extends DaemonCommand {
    @Override
    void serve(Config config, ClusterKeys keys) throws InterruptedException {
      teardown().open(() -> RelayDaemon.start(config, keys), RelayDaemon::close);
      new CountDownLatch(1).await();
    }
  }
}
