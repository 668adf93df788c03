package dev.heddle.sort;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.CollectorProvider;
import dev.heddle.spi.sort.TaskContext;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The general-purpose collector. */
public final class RadixProvider implements CollectorProvider {
  @Override
  public String name() {
    return "radix";
  }

  @Override
  public Collector open(CollectorContext context) throws IOException {
    return open(
        context,
        context.combiner().map(each -> new GroupCombiner(each, context.keyOrder())).orElse(null));
  }

  /** For a framework whose combiners find the groups themselves. */
  public static Collector open(TaskContext context, @Nullable PartitionCombiner combiner)
      throws IOException {
    return new ArenaCollector(context, combiner, SpillingBuffer::new);
  }
}
