package dev.heddle.cli;

import dev.heddle.client.ClusterClient;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.protocol.internal.HttpCaller;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** What every command has at hand. It ends with status 0 unless it throws. */
abstract class Subcommand implements Callable<Integer> {
  @Spec @Nullable CommandSpec spec;

  /** A command whose result can be had as JSON. */
  abstract static class WithJson extends Subcommand {
    @Option(names = "--json", description = "Print one JSON document and nothing else.")
    boolean json;
  }

  abstract void run() throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    run();
    return 0;
  }

  final Console console() {
    return root().console;
  }

  final Teardown teardown() {
    return root().teardown;
  }

  /** The folder that {@code --conf} names. */
  final @Nullable Path namedConfFolder() {
    return root().conf;
  }

  /** The folder that {@code --conf} or else the environment names. */
  final @Nullable Path confFolder() {
    return root().conf != null ? root().conf : ClusterAccess.configuredFolder();
  }

  /** The settings of a client, having said which of them are ignored. */
  final Config clientConfig() {
    Config config = Config.load(confFolder(), Map.of());
    config.warnings().forEach(console()::note);
    return config;
  }

  final ClusterClient cluster() {
    // By the folder, so that one that waits for long follows the secret as it changes.
    Config config = clientConfig();
    ClusterAccess access = ClusterAccess.of(config);
    return config.folder().map(ClusterClient::of).orElseGet(() -> client(access));
  }

  final HttpCaller resourceManager() {
    return ClusterAccess.of(clientConfig()).resourceManager();
  }

  static ClusterClient client(ClusterAccess access) {
    return ClusterClient.of(access.address(), access.credential().text(), access.patience());
  }

  /** For a last call on the way out, which must not keep the user waiting through an outage. */
  static ClusterClient hurriedClient(ClusterAccess access) {
    return ClusterClient.of(access.address(), access.credential().text(), Duration.ofSeconds(5));
  }

  private Heddle root() {
    return (Heddle) Objects.requireNonNull(spec).root().userObject();
  }
}
