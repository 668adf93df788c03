package dev.heddle.cli;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.KeyRing;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Changes the cluster's secret while it runs.",
    synopsisSubcommandLabel = "COMMAND",
    footer = "%nExample:%n  heddle key roll --after 10m%n  heddle key retire",
    subcommands = {KeyCommand.Show.class, KeyCommand.Roll.class, KeyCommand.Retire.class})
final class KeyCommand {
  private static final String COPY = "copy %s to every machine that has one";

  /** Each ends by listing the keys. */
  abstract static class OnFile extends Subcommand.WithJson {
    abstract KeyRing change(Config config, Path file, KeyRing ring);

    @Override
    final void run() {
      Config config = clientConfig();
      Path file = SecretFiles.ofCluster(config);
      KeyRing ring = change(config, file, KeyRing.read(file));
      int signing = ring.signing(Instant.now()).id();
      List<JsonObject> keys = new ArrayList<>();
      for (KeyRing.Key key : ring.keys()) {
        String state = key.id() == signing ? "signs" : key.id() < signing ? "old" : "next";
        keys.add(
            JsonObject.of("id", key.id())
                .put("state", state)
                .put("signsFrom", key.signsFrom().toString()));
        if (!json) {
          console()
              .out
              .line(
                  key.id() + " " + state + (key.id() > signing ? ", from " + key.signsFrom() : ""));
        }
      }
      if (json) {
        console().json(JsonObject.of("keys", keys));
      }
    }
  }

  @Command(
      name = "list",
      description = "Lists the keys in the secret file, without their secrets.",
      footer = "%nExample:%n  heddle key list")
  static final class Show extends OnFile {
    @Override
    KeyRing change(Config config, Path file, KeyRing ring) {
      return ring;
    }
  }

  @Command(
      name = "roll",
      description = {
        "Adds a new secret to the file. Daemons accept it at once, and sign with it later.",
        "The old ones are accepted until 'heddle key retire'."
      },
      footer = "%nExample:%n  heddle key roll --after 1h")
  static final class Roll extends OnFile {
    /** Daemons look at the file twice a second. */
    private static final Duration SOONEST = Duration.ofSeconds(3);

    @Option(
        names = "--after",
        paramLabel = "TIME",
        converter = TimeSpan.class,
        description =
            "How long you need to copy the file to every machine; at least 3s. Default: 10m.")
    Duration after = Duration.ofMinutes(10);

    @Override
    KeyRing change(Config config, Path file, KeyRing ring) {
      if (after.compareTo(SOONEST) < 0) {
        throw Failure.badInput("--after must be at least 3s, for the daemons to read the file");
      }
      Instant from = Instant.now().plus(after).plusSeconds(1).truncatedTo(ChronoUnit.SECONDS);
      KeyRing rolled = ring.withNewKey(from);
      SecretFiles.write(file, rolled.text());
      console().note(COPY.formatted(file) + ", before " + from);
      return rolled;
    }
  }

  @Command(
      name = "retire",
      description =
          "Drops the old secrets from the file. Users' tokens made from them stop working.",
      footer = "%nExample:%n  heddle key retire")
  static final class Retire extends OnFile {
    @Option(
        names = "--now",
        description =
            "Do not wait until containers granted under an old key have started or expired.")
    boolean now;

    @Override
    KeyRing change(Config config, Path file, KeyRing ring) {
      KeyRing.Key signing = ring.signing(Instant.now());
      KeyRing rest = ring.from(signing);
      if (rest.keys().size() == ring.keys().size()) {
        throw Failure.badInput(
            "no key is old yet: key %d still signs; %s"
                .formatted(
                    signing.id(),
                    ring.keys().size() == 1
                        ? "run 'heddle key roll' first"
                        : "wait until " + ring.keys().get(1).signsFrom()));
      }
      Instant safe =
          signing.signsFrom().plus(config.get(ClusterSettings.CONTAINER_ALLOCATION_EXPIRY));
      if (!now && Instant.now().isBefore(safe)) {
        throw Failure.badInput(
            "containers granted under an old key may start until " + safe + "; wait, or add --now");
      }
      SecretFiles.write(file, rest.text());
      console().note(COPY.formatted(file));
      return rest;
    }
  }
}
