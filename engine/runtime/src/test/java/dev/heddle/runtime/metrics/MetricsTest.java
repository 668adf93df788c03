package dev.heddle.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.HeddleException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void aBucketTakesItsUpperBound() {
    Durations times = Durations.inMicros(5, 10);
    for (long nanos : new long[] {0, 5_000, 5_001, 10_000, 10_001}) {
      times.record(nanos);
    }
    assertThat(times.upperBounds()).containsExactly(5e-6, 1e-5, Double.POSITIVE_INFINITY);
    assertThat(times.counts()).containsExactly(2, 2, 1);
    assertThat(times.seconds()).isEqualTo(30_002e-9);
  }

  @Test
  void scrapesTakeAHundredthOfTheOwnersTimeAtMost() {
    AtomicLong clock = new AtomicLong();
    Queue<Runnable> owner = new ArrayDeque<>();
    Sampler<Long> sampler = new Sampler<>(owner::add, () -> clock.addAndGet(10), clock::get);
    var first = sampler.sample();
    var second = sampler.sample();
    assertThat(owner).hasSize(1);
    owner.remove().run();
    assertThat(first.join()).isEqualTo(second.join()).contains(10L);

    clock.addAndGet(999);
    assertThat(sampler.sample().join()).contains(10L);
    assertThat(owner).isEmpty();
    clock.incrementAndGet();
    var third = sampler.sample();
    owner.remove().run();
    assertThat(third.join()).contains(1020L);
  }

  @Test
  void aBusyOwnerGivesNoSample() {
    Sampler<String> sampler =
        new Sampler<>(
            task -> {
              throw new HeddleException(HeddleException.Kind.UNAVAILABLE, "busy");
            },
            () -> "unasked");
    assertThat(sampler.sample().join()).isEmpty();
  }
}
