package dev.heddle.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Who may do what, how it travels, and how much of it is allowed. */
public final class SecuritySettings {
  static final SettingGroup GROUP = new SettingGroup("Security and limits");

  public static final Setting<Boolean> ACLS =
      GROUP.declare(
          "yarn.acl.enable",
          ValueType.flag(),
          "false",
          "Whether queues' [access lists](security.md#who-may-do-what) count, and whether a user whose name is merely believed is held to any list.");
  public static final Setting<String> ADMINISTRATORS =
      GROUP.declare(
          "yarn.admin.acl",
          ValueType.text(),
          "",
          "The [administrators](security.md#who-may-do-what), besides the ResourceManager's own user: users, a space, then groups.");
  public static final Setting<List<Network>> SIMPLE_NETWORKS =
      GROUP.declare(
          "heddle.hadoop.simple-auth.networks",
          new ValueType<>("network", Network::parse).list(),
          "",
          "The only addresses, such as `10.1.0.0/16`, from which a user name is believed; if unset, all.");
  public static final Setting<String> HTTP_POLICY =
      GROUP.declare(
          "yarn.http.policy",
          ValueType.oneOf("http_only", "https_only"),
          "HTTP_ONLY",
          "Whether the daemons' HTTP ports and the shuffle speak [TLS](security.md#tls).");
  public static final Setting<Optional<Path>> CERTIFICATE_FILE =
      GROUP.declare(
          "heddle.tls.certificate-file",
          ValueType.path().optional(),
          "",
          "A daemon's certificate and then any intermediate ones, in PEM.");
  public static final Setting<Optional<Path>> KEY_FILE =
      GROUP.declare(
          "heddle.tls.key-file",
          ValueType.path().optional(),
          "",
          "That certificate's private key, in PEM, as unencrypted PKCS #8.");
  public static final Setting<Optional<Path>> CA_FILE =
      GROUP.declare(
          "heddle.tls.ca-file",
          ValueType.path().optional(),
          "",
          "The authorities that sign the daemons' certificates, in PEM; if unset, those that the JVM trusts.");
  public static final Setting<Optional<Path>> AUDIT_DIR =
      GROUP.declare(
          "heddle.audit.dir",
          ValueType.path().optional(),
          "",
          "The folder for each daemon's [audit log](security.md#the-audit-log); if unset, that is part of its own log.");
  public static final Setting<Integer> REQUEST_RATE =
      GROUP.declare(
          "heddle.http.requests-per-second",
          ValueType.integer(1),
          "5000",
          "How many calls a daemon takes from one user, one attempt, or one address without a credential.");
  public static final Setting<Integer> APPLICATIONS_PER_USER =
      GROUP.declare(
          "heddle.resourcemanager.max-applications-per-user",
          ValueType.integer(1),
          "20000",
          "How many unfinished applications one user may have, in all queues together.");

  private SecuritySettings() {}

  public static boolean usesTls(Config config) {
    return config.get(HTTP_POLICY).equals("https_only");
  }
}
