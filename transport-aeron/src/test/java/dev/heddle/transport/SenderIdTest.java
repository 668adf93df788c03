package dev.heddle.transport;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SenderIdTest {
  @Test
  void aMasterIdGivesBackItsParts() {
    SenderId id = SenderId.master(1405950053048L, Integer.MAX_VALUE, 3);
    assertThat(id.clusterTimestamp()).isEqualTo(1405950053048L);
    assertThat(id.application()).isEqualTo(Integer.MAX_VALUE);
    assertThat(id.attempt()).isEqualTo(3);
    assertThat(SenderId.master(7, 16, 1)).hasToString("appattempt_7_0016_000001");
  }

  @Test
  void aNodeIdIsTheStartOfTheSha256OfItsAddress() {
    assertThat(SenderId.node("node1", 8042)).hasToString("node 7c54ca45e9accfa43461a72619ac0d9b");
  }
}
