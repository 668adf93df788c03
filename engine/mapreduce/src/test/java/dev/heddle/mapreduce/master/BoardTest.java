package dev.heddle.mapreduce.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.link.Node;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BoardTest {
  private static final Node NEAR = new Node("near:1", "near", new byte[0]);
  private static final Node FAR = new Node("far:1", "far", new byte[0]);

  private final Journal journal = new Journal(line -> {});

  @Test
  void aWorkerGetsAMapWhoseInputIsOnItsHost() throws IOException {
    Board board = board(1);

    assertThat(board.maps.waitingByHost()).isEqualTo(Map.of("near", 1, "elsewhere", 1));
    assertThat(board.start(true, NEAR).index).isEqualTo(1);
    assertThat(board.start(true, NEAR).index).isZero();
    assertThat(board.maps.waitingByHost()).isEmpty();
  }

  @Test
  void aLostOutputIsMadeAgainOnlyForAReducerThatLacksIt() throws IOException {
    Board board = board(1);
    finishMap(board, NEAR);
    assertThat(board.startableReducers()).isZero();
    finishMap(board, FAR);
    TaskRecord reducer = board.start(false, FAR);
    reducer.gathered = true;

    board.nodeLost(NEAR.id(), "gone");
    assertThat(board.startableMaps()).isZero();

    board.interrupted(reducer, "preempted");
    assertThat(board.startableMaps()).isEqualTo(1);
    assertThat(board.startableReducers()).isZero();
    finishMap(board, FAR);
    board.sumCounters();
    assertThat(journal.counters.get("RUNS")).isEqualTo(2);
  }

  @Test
  void aReportOfAnOutputThatWasReplacedIsStale() throws IOException {
    Board board = board(2);
    Message.Offer first = finishMap(board, NEAR);
    Message.Lost report = new Message.Lost(first.map(), first.attempt(), "corrupt", "");
    board.outputLost(board.outputOf(report).orElseThrow(), "corrupt");

    assertThat(finishMap(board, NEAR).attempt()).isEqualTo(10_002);
    assertThat(board.outputOf(report)).isEmpty();
  }

  @Test
  void onlyFailuresCountAgainstATask() throws IOException {
    Board board = board(1);
    for (int i = 0; i < 5; i++) {
      board.interrupted(board.start(true, NEAR), "preempted");
    }
    board.failed(board.start(true, NEAR), NEAR, "first");

    assertThatThrownBy(() -> board.failed(board.start(true, NEAR), NEAR, "second"))
        .hasMessage("map 1 failed 2 times, last on near:1: second");
  }

  private static Message.Offer finishMap(Board board, Node node) throws IOException {
    Counters counters = new Counters();
    counters.add("RUNS", 1);
    return board
        .succeeded(
            board.start(true, node), node, new Message.Done(new byte[0], counters, List.of()))
        .orElseThrow();
  }

  private Board board(int masterAttempt) throws IOException {
    Phase phase = new Phase(1024, 1, List.of(), 2, 4);
    Work work = new Work("wordcount", Map.of(), List.of(), null, 1, 1);
    JobSpec job = new JobSpec("job", work, phase, phase, "", "", 0, 0, Map.of(), "");
    List<Split> splits =
        List.of(new Split(List.of(), List.of("elsewhere")), new Split(List.of(), List.of("near")));
    return new Board(job, splits, masterAttempt, new ShuffleCoordinator() {}, null, journal);
  }
}
