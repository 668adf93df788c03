package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RosterTest {
  private final Roster.Lines lines = new Roster.Lines();

  @Test
  void rostersThatShareLinesKeepTheirOwnContainersAndGiveEveryLineBack() {
    Random random = new Random(1);
    List<Roster> rosters = new ArrayList<>();
    List<Map<Integer, Integer>> expected = new ArrayList<>();
    for (int index = 0; index < 5; index++) {
      rosters.add(new Roster(lines));
      expected.add(new HashMap<>());
    }
    for (int container = 0; container < 5_000; container++) {
      int index = random.nextInt(rosters.size());
      Map<Integer, Integer> held = expected.get(index);
      int dice = random.nextInt(200);
      if (dice == 0) {
        rosters.get(index).close();
        held.clear();
      } else if (dice < 60 && !held.isEmpty()) {
        int position = List.copyOf(held.keySet()).get(random.nextInt(held.size()));
        rosters.get(index).free(position);
        held.remove(position);
      } else {
        assertThat(held.put(rosters.get(index).add(container), container)).isNull();
      }
      assertThat(contents(rosters.get(index))).isEqualTo(held);
    }
    rosters.forEach(Roster::close);
    assertThat(lines.size()).isZero();
  }

  @Test
  void aWalkEndsWhenItsRosterIsClosed() {
    Roster roster = new Roster(lines);
    int position = roster.add(7);
    roster.add(8);
    roster.close();
    assertThat(roster.after(position)).isEqualTo(NONE);
  }

  private Map<Integer, Integer> contents(Roster roster) {
    Map<Integer, Integer> found = new HashMap<>();
    for (int position = roster.first(); position != NONE; position = roster.after(position)) {
      if (lines.get(position) >= 0) {
        found.put(position, lines.get(position));
      }
    }
    return found;
  }
}
