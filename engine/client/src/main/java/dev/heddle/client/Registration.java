package dev.heddle.client;

import dev.heddle.protocol.Resource;

/** What an ApplicationMaster learns by registering. */
public final class Registration {
  private final String queue;
  private final Resource minimum;
  private final Resource maximum;

  Registration(String queue, Resource minimum, Resource maximum) {
    this.queue = queue;
    this.minimum = minimum;
    this.maximum = maximum;
  }

  public String queue() {
    return queue;
  }

  /** A smaller request is raised to this. */
  public Resource minimumResource() {
    return minimum;
  }

  /** A larger request is refused. */
  public Resource maximumResource() {
    return maximum;
  }
}
