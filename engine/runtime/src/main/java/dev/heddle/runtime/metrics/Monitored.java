package dev.heddle.runtime.metrics;

import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** A daemon, as {@link Monitoring} sees it. Any thread may ask, and no answer may block. */
public interface Monitored {
  /** What stands after {@code heddle_} in its metrics' names, such as "rm". */
  String name();

  /** All that {@link #status} can be. */
  Set<Status> statuses();

  Status status();

  /** Completes soon, even if the daemon is stuck, with what writes its metrics. */
  CompletionStage<Consumer<Sheet>> measure();
}
