package dev.heddle.sort;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.CollectorProvider;
import dev.heddle.spi.sort.Combiner;
import java.io.IOException;

/**
 * The collector for aggregation. With no combiner there is nothing to look up, so it just sorts.
 */
public final class HashProvider implements CollectorProvider {
  @Override
  public String name() {
    return "hash";
  }

  @Override
  public Collector open(CollectorContext context) throws IOException {
    Combiner combiner = context.combiner().orElse(null);
    if (combiner == null) {
      return RadixProvider.open(context, null);
    }
    return new ArenaCollector(
        context,
        new GroupCombiner(combiner, context.keyOrder()),
        parts -> new CombiningBuffer(parts, combiner));
  }
}
