package dev.heddle.hadoop;

import dev.heddle.protocol.internal.ClusterKeys;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.TokenIdentifier;

/**
 * Works a token's password out from its identifier and the cluster's secret. Nothing is stored, so
 * a token outlives a restart of the daemon that made it and of the one that checks it.
 */
public class StatelessSecrets<T extends TokenIdentifier> extends SecretManager<T> {
  private final ClusterKeys keys;
  private final Supplier<T> blank;
  private final ToIntFunction<T> keyId;

  public StatelessSecrets(ClusterKeys keys, Supplier<T> blank, ToIntFunction<T> keyId) {
    this.keys = keys;
    this.blank = blank;
    this.keyId = keyId;
  }

  @Override
  public byte[] createPassword(T identifier) {
    byte[] key = keys.hadoopTokenKey(keyId.applyAsInt(identifier), identifier.getKind().toString());
    return createPassword(identifier.getBytes(), createSecretKey(key));
  }

  @Override
  public byte[] retrievePassword(T identifier) throws InvalidToken {
    return createPassword(identifier);
  }

  @Override
  public T createIdentifier() {
    return blank.get();
  }
}
