package dev.heddle.spi.policy;

import java.util.Optional;

/** An application that has yet to be given a queue. */
public interface Submission extends Caller {
  /** The queue that the submitter named. */
  Optional<String> queue();

  /** The application's name. */
  String name();
}
