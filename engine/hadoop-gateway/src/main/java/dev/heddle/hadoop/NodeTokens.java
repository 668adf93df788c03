package dev.heddle.hadoop;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.ClusterKeys;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * The tokens that a Hadoop ApplicationMaster shows to nodes. Their identifiers are Hadoop's own. A
 * container token's password is the identifier's signature followed by Heddle's signed grant, which
 * has its own version; clients pass it on unread.
 */
public final class NodeTokens {
  private final ClusterKeys keys;
  private final StatelessSecrets<NMTokenIdentifier> nodes;
  private final StatelessSecrets<ContainerTokenIdentifier> containers;

  public NodeTokens(ClusterKeys keys) {
    this.keys = keys;
    nodes = new StatelessSecrets<>(keys, NMTokenIdentifier::new, NMTokenIdentifier::getKeyId);
    containers =
        new StatelessSecrets<>(
            keys, ContainerTokenIdentifier::new, ContainerTokenIdentifier::getMasterKeyId);
  }

  /** Checks NM tokens as a connection opens. Their node and attempt are left to the caller. */
  public SecretManager<NMTokenIdentifier> secretManager() {
    return nodes;
  }

  public NMToken nodeToken(AttemptId attempt, NodeId node, String user) {
    NMTokenIdentifier identifier =
        new NMTokenIdentifier(Records.hadoop(attempt), node, user, keys.signingId());
    return NMToken.newInstance(
        node, token(identifier, nodes.createPassword(identifier), node.toString()));
  }

  public Token containerToken(ContainerTokenIdentifier identifier, byte[] grant) {
    byte[] signature = containers.createPassword(identifier);
    byte[] password =
        ByteBuffer.allocate(signature.length + grant.length).put(signature).put(grant).array();
    return token(identifier, password, identifier.getNmHostAddress());
  }

  /** The grant that a container token carries, which the caller has yet to verify. */
  public byte[] grantOf(@Nullable Token token) throws InvalidToken {
    if (token == null || token.getIdentifier() == null || token.getPassword() == null) {
      throw Refusals.terse(new InvalidToken("the request has no container token"));
    }
    ContainerTokenIdentifier identifier = new ContainerTokenIdentifier();
    try {
      identifier.readFields(
          new DataInputStream(new ByteArrayInputStream(Records.bytes(token.getIdentifier()))));
    } catch (IOException | RuntimeException e) {
      throw Refusals.terse(new InvalidToken("the container token is malformed"));
    }
    byte[] signature = containers.createPassword(identifier);
    byte[] password = Records.bytes(token.getPassword());
    if (password.length <= signature.length
        || !MessageDigest.isEqual(signature, Arrays.copyOf(password, signature.length))) {
      throw Refusals.terse(
          new InvalidToken(
              "the container token's signature is wrong: it was altered, or made with another"
                  + " cluster secret"));
    }
    return Arrays.copyOfRange(password, signature.length, password.length);
  }

  private static Token token(TokenIdentifier identifier, byte[] password, String service) {
    return Token.newInstance(
        identifier.getBytes(), identifier.getKind().toString(), password, service);
  }
}
