package dev.heddle.spi.policy;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class QueueSpecTest {
  @Test
  void refusesNamesThatWouldMakePathsAmbiguous() {
    assertThatThrownBy(() -> QueueSpec.leaf("a.b")).hasMessageContaining("no dot: a.b");
    assertThatThrownBy(
            () -> QueueSpec.parent("root", List.of(QueueSpec.leaf("a"), QueueSpec.leaf("a"))))
        .hasMessage("root has two queues named a");
  }
}
