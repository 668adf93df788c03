package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.Subject;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.runtime.SignIn;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = {
      "Makes a token with which one user can use the cluster, without its secret.",
      "Making one takes the secret. The user puts it in HEDDLE_TOKEN, or names its file in"
          + " HEDDLE_TOKEN_FILE."
    },
    footer =
        "%nExample:%n  heddle token ada --lifetime 7d --out ada.token%n  heddle token --link%n  heddle token --metrics --out prometheus.token")
final class TokenCommand extends Subcommand.WithJson {
  static final Duration USUAL_LIFETIME = Duration.ofHours(12);

  @Parameters(arity = "0..1", paramLabel = "USER", description = "Default: you.")
  @Nullable String user;

  @Option(
      names = "--lifetime",
      paramLabel = "TIME",
      converter = TimeSpan.class,
      description = "Such as 30m or 7d. Default: 12h.")
  @Nullable Duration lifetime;

  @Option(names = "--out", paramLabel = "FILE", description = "Write it there, with mode 600.")
  @Nullable Path out;

  @Option(
      names = "--link",
      description =
          "Print a link that signs a browser in. With no USER or --lifetime, it uses the token that you hold, if any.")
  boolean link;

  @Option(
      names = "--metrics",
      description = "Make one for Prometheus. It reads only metrics, and lasts as long as its key.")
  boolean metrics;

  @Override
  void run() {
    Config config = clientConfig();
    if (metrics) {
      issueForMetrics(config);
      return;
    }
    Credential token = link && user == null && lifetime == null ? ClusterAccess.heldToken() : null;
    if (token == null) {
      token = make(config);
    }
    if (!(token.subject() instanceof Subject.User holder)) {
      throw Failure.badInput("what you hold is not a user's token");
    }
    String text = link ? link(config, token) : token.text();
    Instant expiry = Instant.ofEpochSecond(holder.expiry());
    deliver(
        text,
        JsonObject.of("user", holder.name()).put("expires", expiry.toString()),
        "act as " + holder.name() + " until " + expiry);
  }

  private void issueForMetrics(Config config) {
    if (user != null || lifetime != null || link) {
      throw Failure.badInput("--metrics takes no USER, --lifetime or --link");
    }
    SecretFiles.ofCluster(config);
    ClusterKeys keys = ClusterAccess.keys(config);
    int key = keys.signingId();
    deliver(
        keys.issue(key, Subject.MONITOR).text(),
        JsonObject.of("key", key),
        "read metrics until key " + key + " is retired");
  }

  private void deliver(String text, JsonObject facts, String right) {
    if (out != null) {
      SecretFiles.write(out, text + "\n");
    }
    if (json) {
      console().json(facts.put(link ? "link" : "token", out == null ? text : null));
      return;
    }
    console().note("it lets its bearer " + right);
    if (out == null) {
      console().out.line(text);
    }
  }

  static String link(Config config, Credential token) {
    return "%s://%s%s?token=%s"
        .formatted(
            token.trust().scheme(),
            HaSettings.addresses(config, ClusterSettings.RM_HTTP_ADDRESS).get(0),
            SignIn.PATH,
            token.text());
  }

  private Credential make(Config config) {
    String name = Objects.requireNonNullElse(user, System.getProperty("user.name"));
    if (name.isBlank()
        || name.getBytes(UTF_8).length > TokenSigner.MAX_USER_BYTES
        || name.contains("/")
        || !Printable.line(name).strip().equals(name)) {
      throw Failure.badInput(Printable.quote(name) + " is not a user's name");
    }
    Duration span = Objects.requireNonNullElse(lifetime, USUAL_LIFETIME);
    if (span.isZero()) {
      throw Failure.badInput("--lifetime must be above 0");
    }
    SecretFiles.ofCluster(config);
    return ClusterAccess.keys(config).userToken(name, Instant.now().plus(span));
  }
}
