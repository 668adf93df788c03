package dev.heddle.resourcemanager;

/** The nodes of the latest grants, which are fetched into the cache just before those are sent. */
final class GrantedNodes {
  private final int[] handles = new int[64];
  private int count;

  /** Keeps the compiler from dropping the reads. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  void add(int handle) {
    if (count < handles.length) {
      handles[count++] = handle;
    }
  }

  /** Reads what the grants will carry, in a loop so short that the cache misses overlap. */
  void fetch(Nodes nodes) {
    for (; count > 0; count--) {
      Node node = nodes.find(handles[count - 1]);
      if (node != null) {
        fetched += node.id.port() + node.host.length + node.rack.length + node.idInTokens.length;
      }
    }
  }
}
