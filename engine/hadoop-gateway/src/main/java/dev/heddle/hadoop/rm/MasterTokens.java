package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.StatelessSecrets;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;

/**
 * The token that names the caller of the masters' protocol. It is good for as long as its attempt
 * lives, which each call checks.
 */
final class MasterTokens {
  private static final int HEADER_BYTES = 5;
  private static final int FIELDS_PER_TOKEN = 5;
  private static final int FIELDS_PER_SECRET = 2;

  private MasterTokens() {}

  static StatelessSecrets<AMRMTokenIdentifier> secrets(ClusterKeys keys) {
    return new StatelessSecrets<>(keys, AMRMTokenIdentifier::new, AMRMTokenIdentifier::getKeyId);
  }

  /** Its service is empty: the master sets that. */
  static Token<AMRMTokenIdentifier> of(AttemptId attempt, ClusterKeys keys) {
    AMRMTokenIdentifier identifier =
        new AMRMTokenIdentifier(Records.hadoop(attempt), keys.signingId());
    return new Token<>(
        identifier.getBytes(),
        secrets(keys).createPassword(identifier),
        identifier.getKind(),
        new Text());
  }

  /** The same, as it travels in an answer. */
  static org.apache.hadoop.yarn.api.records.Token record(AttemptId attempt, ClusterKeys keys) {
    Token<AMRMTokenIdentifier> token = of(attempt, keys);
    return org.apache.hadoop.yarn.api.records.Token.newInstance(
        token.getIdentifier(), token.getKind().toString(), token.getPassword(), "");
  }

  /** The launch's token file, with the attempt's token in place of any other master's. */
  static byte[] addedTo(LaunchContext launch, AttemptId attempt, ClusterKeys keys) {
    Credentials submitted = read(launch);
    Credentials all = new Credentials();
    submitted.getSecretKeyMap().forEach(all::addSecretKey);
    submitted
        .getTokenMap()
        .forEach(
            (alias, token) -> {
              if (!AMRMTokenIdentifier.KIND_NAME.equals(token.getKind())) {
                all.addToken(alias, token);
              }
            });
    all.addToken(new Text(), of(attempt, keys));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      all.writeTokenStorageToStream(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** The launch's token file, or a refusal. */
  static Credentials read(LaunchContext launch) {
    byte[] file = launch.secretFiles().getOrDefault(HadoopLaunch.TOKEN_FILE, new byte[0]);
    Credentials credentials = new Credentials();
    try {
      if (file.length > 0) {
        checkLengths(file);
        credentials.readTokenStorageStream(new DataInputStream(new ByteArrayInputStream(file)));
      }
      return credentials;
    } catch (IOException | RuntimeException e) {
      throw new HeddleException(
          HeddleException.Kind.INVALID,
          "the launch context's tokens are not in Hadoop's token storage format",
          e);
    }
  }

  /** Hadoop's reader of version 0 allocates whatever length a field claims. */
  private static void checkLengths(byte[] file) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(file));
    in.skipNBytes(HEADER_BYTES);
    if (file[HEADER_BYTES - 1] == 0) {
      for (int fields : new int[] {FIELDS_PER_TOKEN, FIELDS_PER_SECRET}) {
        for (long left = (long) fields * WritableUtils.readVInt(in); left > 0; left--) {
          in.skipNBytes(WritableUtils.readVIntInRange(in, 0, file.length));
        }
      }
    }
  }
}
