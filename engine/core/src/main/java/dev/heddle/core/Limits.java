package dev.heddle.core;

/** The sizes past which the scheduler refuses. */
public final class Limits {
  public static final int RESOURCE_TYPES = 64;

  /** Of one resource, on a node or in a container: small enough that no sum overflows. */
  public static final long AMOUNT = 1L << 42;

  public static final int NODES = 1 << 20;
  public static final int QUEUES = 100_000;
  public static final int QUEUE_DEPTH = 64;

  /** Past this, asks wait. */
  public static final int CONTAINERS = 32_000_000;

  public static final int ASKS = 16_000_000;

  /** Host and rack rows, over all asks. */
  public static final int PLACES = 32_000_000;

  /** Asks, host rows, rack rows and blacklist entries together. */
  public static final int ROWS_PER_APPLICATION = 1 << 21;

  /** Different container sizes that are asked for or held at one time. */
  public static final int SHAPES = 4096;

  /** Containers wanted by one request. */
  public static final int COUNT = 1 << 28;

  /** Containers in one gang. */
  public static final int GANG = 100_000;

  /** Node labels, counting the empty one. */
  public static final int LABELS = 127;

  public static final int NAME_LENGTH = 1024;

  private Limits() {}
}
