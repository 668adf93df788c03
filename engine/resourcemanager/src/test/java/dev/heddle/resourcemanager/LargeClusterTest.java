package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.NodeId;
import dev.heddle.transport.wire.NodeCondition;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** What keeps the cost of many nodes in bounds. */
class LargeClusterTest {
  @Test
  void mastersTogetherHearOfBoundedChangesEachSecondAndMissNone() {
    NodeLog log = new NodeLog(NodeLog.CAPACITY);
    for (int i = 0; i < 30_000; i++) {
      log.add(new Node(new NodeId("node", i), "/rack", i, null), NodeCondition.SUSPECT);
    }
    long[] positions = new long[5];
    List<Integer> toldBySecond = new ArrayList<>();
    for (long now = 0; now < 4000; now += 1000) {
      List<Node> told = new ArrayList<>();
      for (int master = 0; master < positions.length; master++) {
        positions[master] = log.read(positions[master], Integer.MAX_VALUE, now, told);
      }
      toldBySecond.add(told.size());
    }
    assertThat(toldBySecond).containsExactly(50_000, 50_000, 50_000, 0);
    assertThat(positions).containsOnly(30_000);
  }

  @Test
  void anApplicationKeepsItsNodesWhetherFewOrMany() {
    Random random = new Random(1);
    Handles handles = new Handles();
    Set<Integer> expected = new TreeSet<>();
    for (int i = 0; i < 400; i++) {
      int handle = random.nextInt(i % 2 == 0 ? 1000 : 50_000);
      handles.add(handle);
      expected.add(handle);
      List<Integer> held = new ArrayList<>();
      handles.iterator().forEachRemaining((int each) -> held.add(each));
      assertThat(held.stream().sorted().toList()).isEqualTo(List.copyOf(expected));
    }
  }
}
