package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import java.lang.management.ManagementFactory;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class TokenTest {
  private static final ClusterKeys KEYS = ClusterKeys.of("a secret".getBytes(UTF_8));
  private static final AttemptId ATTEMPT = new AttemptId(new ApplicationId(1405950053048L, 16), 1);
  private static final NodeId NODE = new NodeId("worker-1234.rack-56.example.com", 8042);
  private static final ContainerToken TOKEN =
      new ContainerToken(
          ContainerId.of(ATTEMPT, 3, 284),
          NODE,
          "etl",
          20,
          7,
          List.of(4096L, 2L),
          false,
          1405950653048L);

  /** Version, key id, timestamp, application, attempt and user. */
  private static final int HEADER_LENGTH = 1 + 1 + 6 + 1 + 1 + 4;

  private final TokenSigner signer = new TokenSigner(KEYS, 1);

  @Test
  void theTagIsTheBodysSipHashUnderAKeyMadeFromTheHeader() throws GeneralSecurityException {
    byte[] token = signer.sign(TOKEN);
    byte[] key = mac(KEYS.containerTokenKey(1), Arrays.copyOf(token, HEADER_LENGTH));
    assertThat(new SipHash(key).hasSigned(token, HEADER_LENGTH, token.length - 16)).isTrue();
  }

  @Test
  void hmacAgreesWithTheJdkAtEveryLength() throws GeneralSecurityException {
    Random random = new Random(1);
    for (int length = 1; length < 200; length++) {
      byte[] key = new byte[length];
      byte[] message = new byte[200 - length];
      random.nextBytes(key);
      random.nextBytes(message);
      assertThat(Hmac.of(key, message, 0, message.length)).isEqualTo(mac(key, message));
    }
  }

  @Test
  void theLargestAndRandomTokensReadBack() {
    AttemptId last =
        new AttemptId(new ApplicationId(Long.MAX_VALUE, Integer.MAX_VALUE), Integer.MAX_VALUE);
    ContainerToken largest =
        new ContainerToken(
            new ContainerId(last, Long.MAX_VALUE),
            new NodeId("h".repeat(255), 65535),
            "u".repeat(255),
            -1,
            -1,
            Collections.nCopies(TokenSigner.MAX_AMOUNTS, Long.MAX_VALUE),
            true,
            -1);
    assertThat(ContainerToken.verify(signer.sign(largest), KEYS)).isEqualTo(largest);
    Random random = new Random(2);
    for (int i = 0; i < 500; i++) {
      ContainerToken token =
          new ContainerToken(
              new ContainerId(ATTEMPT, random.nextLong() >>> (1 + i % 63)),
              new NodeId("n".repeat(1 + i % 99), i),
              "é".repeat(i % 70),
              random.nextInt(),
              random.nextLong() >> (i % 64),
              random.longs(i % 6, 1, 1L << (1 + i % 60)).boxed().toList(),
              i % 2 == 0,
              random.nextLong());
      assertThat(ContainerToken.verify(signer.sign(token), KEYS)).isEqualTo(token);
    }
  }

  @Test
  void anyChangedBitOrLengthIsRefused() {
    byte[] token = signer.sign(TOKEN);
    for (int bit = 0; bit < token.length * 8; bit++) {
      byte[] changed = token.clone();
      changed[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThatThrownBy(() -> ContainerToken.verify(changed, KEYS))
          .isInstanceOf(HeddleException.class);
    }
    for (int length = 0; length < token.length + 5; length++) {
      byte[] resized = Arrays.copyOf(token, length == token.length ? 100_000 : length);
      assertThatThrownBy(() -> ContainerToken.verify(resized, KEYS))
          .isInstanceOf(HeddleException.class);
    }
    assertThatThrownBy(() -> ContainerToken.verify(token, ClusterKeys.withoutSecret()))
        .hasMessageContaining("another cluster secret");
    token[0] = 2;
    assertThatThrownBy(() -> ContainerToken.verify(token, KEYS)).hasMessageContaining("version 2");
  }

  @Test
  void signingAllocatesNothing() {
    TokenSigner.Owner owner = signer.owner(ATTEMPT, "etl");
    byte[] node = TokenSigner.encode(NODE);
    long[] amounts = {4096, 2, 0};
    byte[] out = new byte[3 + TokenSigner.MAX_LENGTH];
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated = 0;
    int length = 0;
    for (int round = 0; round < 2; round++) {
      allocated = -threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 50_000; i++) {
        length =
            signer.sign(
                owner,
                node,
                TOKEN.containerId().id(),
                20,
                7,
                amounts,
                false,
                TOKEN.expiry(),
                out,
                3);
      }
      allocated += threads.getCurrentThreadAllocatedBytes();
    }
    assertThat(allocated).isLessThan(5_000);
    assertThat(ContainerToken.verify(Arrays.copyOfRange(out, 3, 3 + length), KEYS))
        .isEqualTo(TOKEN);
  }

  private static byte[] mac(byte[] key, byte[] message) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(message);
  }
}
