package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterKeysTest {
  private static final String SECRET = "0123456789abcdef0123456789abcdef";
  private static final ClusterKeys KEYS = ClusterKeys.of(SECRET.getBytes(UTF_8));
  private static final AttemptId FIRST = new AttemptId(new ApplicationId(5, 1), 1);
  private static final AttemptId SECOND = new AttemptId(new ApplicationId(5, 1), 2);

  @TempDir Path folder;

  @Test
  void keysDifferBySecretPurposeIdAndAttempt() {
    Stream<byte[]> keys =
        Stream.of(
            KEYS.nodeLinkKey(1),
            KEYS.nodeLinkKey(2),
            KEYS.containerTokenKey(1),
            ClusterKeys.withoutSecret().nodeLinkKey(1),
            KEYS.attemptCredential(1, FIRST).linkKey(),
            KEYS.attemptCredential(1, SECOND).linkKey());
    assertThat(keys.map(HexFormat.of()::formatHex)).doesNotHaveDuplicates();
  }

  @Test
  void aCredentialSurvivesItsTextAndCannotBeRelabelled() {
    Credential credential = KEYS.attemptCredential(1, FIRST);
    String text = credential.text();
    assertThat(Credential.parse(text + "\n").linkKey()).isEqualTo(credential.linkKey());
    assertThat(KEYS.issued(Credential.parse(text))).isTrue();
    assertThat(KEYS.issued(Credential.parse(text.replace(FIRST.toString(), SECOND.toString()))))
        .isFalse();
    assertThat(KEYS.issued(Credential.parse(text.replace(FIRST.toString(), "cluster")))).isFalse();
    assertThat(credential).hasToString("heddle1.1." + FIRST);
    assertThatThrownBy(() -> Credential.parse(text.replace("heddle1", "heddle2")))
        .hasMessageContaining("newer");
    assertThatThrownBy(() -> Credential.parse(text + "!"))
        .hasMessage("the credential is malformed");
  }

  @Test
  void aSecretFileReadsTheSameHoweverItWasSaved() throws IOException {
    for (byte[] saved :
        List.of(
            SECRET.getBytes(UTF_8),
            ("\ufeff" + SECRET + " \r\n\r\n").getBytes(UTF_8),
            (SECRET + "\n").getBytes(UTF_16))) {
      Path file = Files.write(folder.resolve("secret"), saved);
      assertThat(ClusterKeys.read(Optional.of(file)).nodeLinkKey(1)).isEqualTo(KEYS.nodeLinkKey(1));
    }
  }

  @Test
  void anEmptyOrMissingSecretFileIsNotTakenForNoSecret() throws IOException {
    Path file = folder.resolve("secret");
    assertThatThrownBy(() -> ClusterKeys.read(Optional.of(file)))
        .hasMessageContaining(file.toString());
    Files.writeString(file, "\n");
    assertThatThrownBy(() -> ClusterKeys.read(Optional.of(file)))
        .hasMessageContaining("must hold 16");
    assertThat(ClusterKeys.read(Optional.empty()).hasSecret()).isFalse();
  }
}
