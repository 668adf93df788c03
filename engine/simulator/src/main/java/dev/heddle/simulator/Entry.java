package dev.heddle.simulator;

import dev.heddle.spi.policy.Submission;
import java.util.List;
import java.util.Optional;

/**
 * A job at the scheduler's door.
 *
 * @param leaf the queue that the replay has dealt it to; empty to let the policy's rules choose
 */
record Entry(Job job, String leaf) implements Submission {
  @Override
  public Optional<String> queue() {
    return Optional.of(job.queue()).filter(queue -> !queue.isEmpty());
  }

  @Override
  public String name() {
    return job.name();
  }

  @Override
  public String user() {
    return job.user();
  }

  /** As on most Unix systems, a user has a group of their own name unless the trace gives one. */
  @Override
  public List<String> groups() {
    return List.of(job.group().isEmpty() ? job.user() : job.group());
  }
}
