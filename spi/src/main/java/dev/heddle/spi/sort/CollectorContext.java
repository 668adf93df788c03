package dev.heddle.spi.sort;

import java.util.Optional;

/** What a map gives its collector. */
public interface CollectorContext extends TaskContext {
  Optional<Combiner> combiner();
}
