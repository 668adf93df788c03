package dev.heddle.client.internal;

import dev.heddle.config.Printable;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.Credential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a node tells an ApplicationMaster through its environment. */
public final class MasterEnvironment {
  private MasterEnvironment() {}

  public static String relay() {
    return variable(ContainerEnvironment.RELAY);
  }

  public static Credential credential() {
    Path file = Path.of(variable(ContainerEnvironment.CREDENTIAL_FILE));
    try {
      return Credential.parse(Files.readString(file));
    } catch (IOException e) {
      throw new HeddleException(
          Kind.INVALID, "cannot read " + file + ": " + Printable.reason(e), e);
    } catch (IllegalArgumentException e) {
      throw new HeddleException(Kind.INVALID, file + ": " + e.getMessage(), e);
    }
  }

  private static String variable(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new HeddleException(
          Kind.INVALID,
          name + " is not set: an ApplicationMaster must be submitted, so that a node starts it");
    }
    return value;
  }
}
