package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * One of the {@link Feed}'s frequent events. Each kind sets the fields that it needs, and returns
 * the length that covers them.
 *
 * <pre>
 *  0 time       8 node    12 application    16 sequence    24 attempt
 * 28 priority, exit status or progress      32 is master   33 has attachment    40 amounts
 * </pre>
 *
 * A heartbeat has its skew at 16, its millicores at 28 and its memory at 40.
 */
final class FeedEvent {
  private static final int TIME = 0;
  private static final int NODE = 8;
  private static final int APPLICATION = 12;
  private static final int SEQUENCE = 16;
  private static final int ATTEMPT = 24;
  private static final int VALUE = 28;
  private static final int MASTER = 32;
  private static final int ATTACHMENT = 33;
  private static final int AMOUNTS = 40;

  final UnsafeBuffer bytes;
  private final int types;

  FeedEvent(int types) {
    this.types = types;
    bytes = new UnsafeBuffer(new byte[AMOUNTS + types * Long.BYTES]);
  }

  int ofHeartbeat(int node, long time, long skew, long memoryMb, int millicores) {
    bytes.putLong(TIME, time);
    bytes.putInt(NODE, node);
    bytes.putLong(SEQUENCE, skew);
    bytes.putInt(VALUE, millicores);
    bytes.putLong(AMOUNTS, memoryMb);
    return AMOUNTS + Long.BYTES;
  }

  int ofProgress(int application, float progress) {
    bytes.putInt(APPLICATION, application);
    bytes.putFloat(VALUE, progress);
    return MASTER;
  }

  int ofId(ContainerView container) {
    bytes.putInt(APPLICATION, container.application());
    bytes.putLong(SEQUENCE, container.sequence());
    bytes.putInt(ATTEMPT, container.attempt());
    return VALUE;
  }

  int ofContainer(ContainerView container, long time, int value, boolean hasAttachment) {
    ofId(container);
    bytes.putLong(TIME, time);
    bytes.putInt(NODE, container.node());
    bytes.putInt(VALUE, value);
    bytes.putByte(MASTER, (byte) (container.isMaster() ? 1 : 0));
    bytes.putByte(ATTACHMENT, (byte) (hasAttachment ? 1 : 0));
    for (int type = 0; type < types; type++) {
      bytes.putLong(AMOUNTS + type * Long.BYTES, container.resource(type));
    }
    return bytes.capacity();
  }

  long time() {
    return bytes.getLong(TIME);
  }

  int node() {
    return bytes.getInt(NODE);
  }

  int application() {
    return bytes.getInt(APPLICATION);
  }

  long sequence() {
    return bytes.getLong(SEQUENCE);
  }

  int attempt() {
    return bytes.getInt(ATTEMPT);
  }

  long skew() {
    return bytes.getLong(SEQUENCE);
  }

  long memoryInUseMb() {
    return bytes.getLong(AMOUNTS);
  }

  int millicoresInUse() {
    return bytes.getInt(VALUE);
  }

  int priority() {
    return bytes.getInt(VALUE);
  }

  int exitStatus() {
    return bytes.getInt(VALUE);
  }

  float progress() {
    return bytes.getFloat(VALUE);
  }

  boolean isMaster() {
    return bytes.getByte(MASTER) != 0;
  }

  boolean hasAttachment() {
    return bytes.getByte(ATTACHMENT) != 0;
  }

  /** Adds the container's size to a vector, or with a sign of -1 takes it away. */
  void addAmountsTo(long[] vector, int sign) {
    for (int type = 0; type < types; type++) {
      vector[type] += sign * bytes.getLong(AMOUNTS + type * Long.BYTES);
    }
  }
}
