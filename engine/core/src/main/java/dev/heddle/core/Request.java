package dev.heddle.core;

/** One row of an ask. The scheduler keeps no reference to it, so one object can carry them all. */
public final class Request {
  int priority;
  long requestId;
  String location = Scheduler.ANYWHERE;
  long[] resources = {};
  int count;
  boolean relaxLocality;
  String label = "";
  boolean gang;

  /** Starts over as a request with the application's default label, that is not a gang. */
  public Request set(
      int priority,
      long requestId,
      String location,
      long[] resources,
      int count,
      boolean relaxLocality) {
    this.priority = priority;
    this.requestId = requestId;
    this.location = location;
    this.resources = resources;
    this.count = count;
    this.relaxLocality = relaxLocality;
    this.label = "";
    this.gang = false;
    return this;
  }

  /** Asks for nodes with this label; empty for the application's default. */
  public Request label(String label) {
    this.label = label;
    return this;
  }

  /** Asks for all the containers at once or none. */
  public Request gang(boolean gang) {
    this.gang = gang;
    return this;
  }
}
