package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyRingTest {
  private static final AttemptId ATTEMPT = new AttemptId(new ApplicationId(5, 1), 1);
  private static final KeyRing FIRST = KeyRing.parse("0123456789abcdef".getBytes(UTF_8));
  private static final KeyRing BOTH = FIRST.withNewKey(Instant.EPOCH);

  @TempDir Path folder;

  private Path save(String text) throws IOException {
    return Files.writeString(folder.resolve("secret"), text);
  }

  @Test
  void aKeyIsAcceptedBeforeItSignsAndUntilItIsRetired() throws IOException {
    ClusterKeys keys = ClusterKeys.read(Optional.of(save("0123456789abcdef")));
    Credential following = keys.clusterCredential();
    Credential old = keys.attemptCredential(ATTEMPT);
    ContainerToken running =
        new ContainerToken(
            ContainerId.of(ATTEMPT, 0, 1), new NodeId("n", 1), "ada", 0, 0, List.of(1L), false, 9);
    byte[] token = new TokenSigner(keys).sign(running);

    save(BOTH.withNewKey(Instant.now().plusSeconds(3600)).text());
    keys.refresh();
    Credential renewed = old.unseal(2, old.seal(keys.attemptCredential(ATTEMPT)));
    assertThat(keys.ids()).containsExactly(1, 2, 3);
    assertThat(following.keyId()).isEqualTo(2);
    assertThat(List.of(old, renewed, following)).allMatch(keys::issued);

    save(BOTH.from(BOTH.keys().get(1)).text());
    keys.refresh();
    assertThat(Stream.of(old, renewed, following).map(keys::issued))
        .containsExactly(false, true, true);
    assertThatThrownBy(() -> ContainerToken.verify(token, keys)).hasMessageContaining("retired");
    assertThat(ContainerToken.ofStarted(token, keys)).isEqualTo(running);
  }

  @Test
  void aFileThatCannotBeUsedChangesNothingAndIsNotQuoted() throws IOException {
    ClusterKeys keys = ClusterKeys.read(Optional.of(save(BOTH.text())));
    Credential before = keys.attemptCredential(ATTEMPT);
    String secret = BOTH.text().strip().substring(BOTH.text().strip().lastIndexOf(' ') + 1);
    for (String text :
        List.of(
            "",
            "another secret under the same id",
            "heddle-keys 1\n",
            BOTH.text().replace("keys 1", "keys 2"),
            BOTH.text().replace("\n2 ", "\n1 "),
            BOTH.text().replace("Z ", " "))) {
      save(text);
      assertThatThrownBy(keys::refresh)
          .hasMessageContaining(folder.toString())
          .hasMessageNotContaining(secret);
      assertThat(keys.issued(before)).isTrue();
    }
  }

  @Test
  void aListReadsTheSameHoweverItWasSaved() {
    String edited = "\ufeff" + BOTH.text().replace("\n", " \r\n\r\n").replace("Z ", "Z\t");
    assertThat(KeyRing.parse(edited.getBytes(UTF_8)).text()).isEqualTo(BOTH.text());
    assertThat(KeyRing.parse(BOTH.text().getBytes(StandardCharsets.UTF_16)).text())
        .isEqualTo(BOTH.text());
  }

  @Test
  void aClientThatHoldsTheSecretFollowsItsFile() throws IOException {
    Credential held = ClusterKeys.read(Optional.of(save(FIRST.text()))).clusterCredential();
    save(BOTH.text());
    Awaitility.await().atMost(Duration.ofSeconds(60)).until(() -> held.keyId() == 2);
  }

  @Test
  void aClientMovesToTheNextKeyAsSoonAsItSigns() throws IOException {
    Instant change = Instant.ofEpochSecond(Instant.now().plusMillis(1500).getEpochSecond());
    Path file = save(FIRST.withNewKey(change).text());
    Credential held = ClusterKeys.read(Optional.of(file)).clusterCredential();
    Awaitility.await().until(() -> Instant.now().isAfter(change));
    assertThat(held.keyId()).isEqualTo(2);
  }
}
