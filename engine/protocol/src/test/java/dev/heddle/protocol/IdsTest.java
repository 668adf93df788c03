package dev.heddle.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdsTest {
  private static final ApplicationId APP = new ApplicationId(1405950053048L, 16);
  private static final AttemptId ATTEMPT = new AttemptId(APP, 1);

  @Test
  void idsHaveYarnsTextForms() {
    assertThat(APP)
        .hasToString("application_1405950053048_0016")
        .isEqualTo(ApplicationId.parse(" application_1405950053048_16\r\n"));
    assertThat(ATTEMPT)
        .hasToString("appattempt_1405950053048_0016_000001")
        .isEqualTo(AttemptId.parse(ATTEMPT.toString()));
    assertThat(ContainerId.of(ATTEMPT, 0, 284))
        .hasToString("container_1405950053048_0016_01_000284");
    ContainerId later = ContainerId.parse("container_e03_1405950053048_0016_01_12345678");
    assertThat(later)
        .isEqualTo(new ContainerId(ATTEMPT, (3L << 40) + 12345678))
        .hasToString("container_e03_1405950053048_0016_01_12345678");
    assertThat(NodeId.parse("[::1]:8042"))
        .isEqualTo(new NodeId("::1", 8042))
        .hasToString("[::1]:8042");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "container_",
        "container_e",
        "container_e_1_1_1_1",
        "container_1_1_1",
        "container_1_1_1_1_1",
        "container_1_1_1_-1",
        "container_1_1_1_+1",
        "container_1_4294967297_1_1",
        "container_1_1_1_1099511627776",
        "container_1_1_1_1/..",
        "application_1_1"
      })
  void aMalformedContainerIdIsRefusedWithAnExample(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ContainerId.parse(text))
        .withMessageContaining("is not a container id; those look like container_");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "host", ":1", "host:", "host:65536", "a/b:1", "a@b:1", "a b:1"})
  void aNodeIdCannotBendAUrl(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NodeId.parse(text))
        .withMessageContaining("is not a node id");
  }
}
