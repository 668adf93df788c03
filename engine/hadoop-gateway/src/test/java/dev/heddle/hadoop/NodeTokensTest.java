package dev.heddle.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.protocol.internal.ClusterKeys;
import java.nio.ByteBuffer;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.junit.jupiter.api.Test;

class NodeTokensTest {
  private static final byte[] GRANT = {1, 2, 3};

  @Test
  void aGrantIsReadBackWithTheSameSecretAlone() throws InvalidToken {
    Token token = tokens("one").containerToken(identifier(1024), GRANT);

    assertThat(tokens("one").grantOf(token)).isEqualTo(GRANT);
    assertThatThrownBy(() -> tokens("two").grantOf(token)).hasMessageContaining("signature");
  }

  @Test
  void anAlteredIdentifierIsRefused() {
    Token token = tokens("one").containerToken(identifier(1024), GRANT);

    token.setIdentifier(ByteBuffer.wrap(identifier(4096).getBytes()));
    assertThatThrownBy(() -> tokens("one").grantOf(token)).hasMessageContaining("signature");
    token.setIdentifier(ByteBuffer.wrap(GRANT));
    assertThatThrownBy(() -> tokens("one").grantOf(token)).hasMessageContaining("malformed");
  }

  private static NodeTokens tokens(String secret) {
    return new NodeTokens(ClusterKeys.of(secret.getBytes(UTF_8)));
  }

  private static ContainerTokenIdentifier identifier(long memory) {
    return new ContainerTokenIdentifier(
        ContainerId.fromString("container_1_0001_01_000002"),
        "node:1",
        "ada",
        Resource.newInstance(memory, 1),
        0,
        1,
        0,
        Priority.newInstance(0),
        0);
  }
}
