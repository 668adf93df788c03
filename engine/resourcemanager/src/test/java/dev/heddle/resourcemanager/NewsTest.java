package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NewsTest implements NoticeSink {
  private final Scheduler scheduler =
      new Scheduler(
          Settings.from(Config.defaults()).types().all(),
          Timeouts.NONE,
          LoadedPolicy.from(Config.defaults()).policy(),
          new SchedulerListener() {});
  private final int node = scheduler.addNode("node", "/rack", new long[] {1L << 40, 1L << 30});
  private final News news = new News(scheduler, number -> scheduler.drainNotices(number, this));
  private final List<Long> held = new ArrayList<>();
  private int ended;

  @Test
  void completionsGoAtOnceUntilTheyAreMany() {
    int burst = 1000 * News.TURNS_PER_MILLI;
    scheduler.addApplication(1, "default", 0);
    scheduler.startAttempt(1, 1, null);
    grant(burst + 20);

    endOneByOne(burst + 10);
    assertThat(ended).isEqualTo(burst);
    assertThat(news.nextDeadline(0)).isEqualTo(1);
    assertThat(news.send(1)).isEqualTo(1);
    assertThat(ended).isEqualTo(burst + 10);
    assertThat(news.nextDeadline(1)).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aGrantNeedsNoTurnAndTakesTheCompletionsWithIt() {
    int burst = 1000 * News.TURNS_PER_MILLI;
    scheduler.addApplication(1, "default", 0);
    scheduler.startAttempt(1, 1, null);
    grant(burst + 10);
    endOneByOne(burst + 10);

    grant(1);
    assertThat(held).hasSize(1);
    assertThat(ended).isEqualTo(burst + 10);
  }

  private void grant(int containers) {
    scheduler.request(1, 1, containers, "*", new long[] {1024, 1}, containers, true);
    scheduler.schedule(Long.MAX_VALUE);
    news.send(0);
  }

  private void endOneByOne(int containers) {
    for (int i = 0; i < containers; i++) {
      scheduler.containerFinished(node, 1, 1, held.remove(held.size() - 1), 0, "");
      news.send(0);
    }
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean onHost, boolean onRack) {
    return held.add(container.sequence());
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    ended++;
    return true;
  }
}
