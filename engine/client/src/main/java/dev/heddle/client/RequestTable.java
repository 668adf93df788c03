package dev.heddle.client;

import static dev.heddle.protocol.ResourceRequest.ANY;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a master still wants, given the grants that it has been handed.
 *
 * <p>The ResourceManager keeps the same rows, less the grants that are on their way. Both lower
 * them by the same rule, so a row is sent only when the master changes it, or when the two treat a
 * grant differently.
 */
final class RequestTable {
  private final Map<Key, ResourceRequest> wanted = new HashMap<>();
  private final Map<Key, ResourceRequest> unsent = new LinkedHashMap<>();

  /** A container, and which rows besides the total the ResourceManager lowered for it. */
  record Grant(Container container, String rack, boolean tookHostRow, boolean tookRackRow) {}

  private record Key(int priority, long requestId, String name) {
    static Key of(ResourceRequest request) {
      return new Key(request.priority(), request.requestId(), request.resourceName());
    }

    static Key of(Container container, String name) {
      return new Key(container.priority(), container.requestId(), name);
    }

    // Spelled out, because a record's own methods take tens of milliseconds to link.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that
          && priority == that.priority
          && requestId == that.requestId
          && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return 8191 * (8191 * priority + Long.hashCode(requestId)) + name.hashCode();
    }
  }

  void set(ResourceRequest request) {
    Key key = Key.of(request);
    store(key, request);
    unsent.put(key, request);
  }

  /** The count of the row that this request would replace. */
  int count(ResourceRequest request) {
    ResourceRequest row = wanted.get(Key.of(request));
    return row == null ? 0 : row.count();
  }

  /** Lowers the rows that the grant answers and returns true, or {@link #decline}s it. */
  boolean accept(Grant grant) {
    Container container = grant.container();
    ResourceRequest total = wanted.get(Key.of(container, ANY));
    ResourceRequest host = wanted.get(Key.of(container, container.nodeId().host()));
    ResourceRequest rack = wanted.get(Key.of(container, grant.rack()));
    if (total == null
        || !covers(container.resource(), total.capability())
        || !(total.relaxLocality() || host != null || (rack != null && rack.relaxLocality()))) {
      decline(grant);
      return false;
    }
    lower(total, true);
    lower(host, grant.tookHostRow());
    lower(rack, grant.tookRackRow());
    return true;
  }

  /** Has the rows that the ResourceManager lowered for this grant restored. */
  void decline(Grant grant) {
    resend(Key.of(grant.container(), ANY));
    if (grant.tookHostRow()) {
      resend(Key.of(grant.container(), grant.container().nodeId().host()));
    }
    if (grant.tookRackRow()) {
      resend(Key.of(grant.container(), grant.rack()));
    }
  }

  void resendAll() {
    unsent.putAll(wanted);
  }

  boolean hasUnsent() {
    return !unsent.isEmpty();
  }

  /** Takes rows to send, with the counts that they have now. */
  List<ResourceRequest> takeUnsent(int most) {
    List<ResourceRequest> rows = new ArrayList<>();
    Iterator<ResourceRequest> each = unsent.values().iterator();
    while (each.hasNext() && rows.size() < most) {
      ResourceRequest row = each.next();
      rows.add(row.withCount(count(row)));
      each.remove();
    }
    return rows;
  }

  private void lower(@Nullable ResourceRequest row, boolean loweredThereToo) {
    if (row != null) {
      store(Key.of(row), row.withCount(row.count() - 1));
      if (!loweredThereToo) {
        unsent.put(Key.of(row), row);
      }
    }
  }

  private void resend(Key key) {
    ResourceRequest row = wanted.get(key);
    if (row != null) {
      unsent.put(key, row);
    }
  }

  private void store(Key key, ResourceRequest row) {
    if (row.count() == 0) {
      wanted.remove(key);
    } else {
      wanted.put(key, row);
    }
  }

  private static boolean covers(Resource granted, Resource asked) {
    for (Map.Entry<String, Long> extra : asked.extras().entrySet()) {
      if (granted.get(extra.getKey()) < extra.getValue()) {
        return false;
      }
    }
    return granted.memoryMb() >= asked.memoryMb() && granted.vcores() >= asked.vcores();
  }
}
