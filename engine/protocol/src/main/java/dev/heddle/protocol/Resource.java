package dev.heddle.protocol;

import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Amounts of memory, virtual cores and any other countable resource, such as GPUs. */
public final class Resource {
  public static final String MEMORY = "memory-mb";
  public static final String VCORES = "vcores";
  public static final Resource NONE = of(0, 0);

  private final long memoryMb;
  private final long vcores;
  private final SortedMap<String, Long> extras;

  private Resource(long memoryMb, long vcores, SortedMap<String, Long> extras) {
    Checks.notNegative("memory", memoryMb);
    Checks.notNegative("the number of vcores", vcores);
    this.memoryMb = memoryMb;
    this.vcores = vcores;
    this.extras = extras;
  }

  public static Resource of(long memoryMb, long vcores) {
    return new Resource(memoryMb, vcores, Collections.emptySortedMap());
  }

  /** A copy with that amount of one type, which may be {@link #MEMORY} or {@link #VCORES}. */
  public Resource with(String type, long amount) {
    if (type.equals(MEMORY)) {
      return new Resource(amount, vcores, extras);
    }
    if (type.equals(VCORES)) {
      return new Resource(memoryMb, amount, extras);
    }
    if (amount == get(type)) {
      return this;
    }
    Checks.that(!type.isBlank(), "a resource type's name is empty");
    Checks.atMost("a resource type's name", type, 255);
    Checks.notNegative("the amount of " + type, amount);
    SortedMap<String, Long> changed = new TreeMap<>(extras);
    changed.put(type, amount);
    changed.remove(type, 0L);
    Checks.that(changed.size() <= 255, "a resource has more than 255 extra types");
    return new Resource(memoryMb, vcores, Collections.unmodifiableSortedMap(changed));
  }

  public long memoryMb() {
    return memoryMb;
  }

  public long vcores() {
    return vcores;
  }

  /** The amounts of other types that are not 0, in order of name. */
  public Map<String, Long> extras() {
    return extras;
  }

  /** The amount of any type; 0 for one that is not named here. */
  public long get(String type) {
    return switch (type) {
      case MEMORY -> memoryMb;
      case VCORES -> vcores;
      default -> extras.getOrDefault(type, 0L);
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resource that
        && memoryMb == that.memoryMb
        && vcores == that.vcores
        && extras.equals(that.extras);
  }

  @Override
  public int hashCode() {
    return 31 * (31 * Long.hashCode(memoryMb) + Long.hashCode(vcores)) + extras.hashCode();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("<memory:" + memoryMb + ", vCores:" + vcores);
    extras.forEach((type, amount) -> text.append(", ").append(type).append(": ").append(amount));
    return text.append('>').toString();
  }
}
