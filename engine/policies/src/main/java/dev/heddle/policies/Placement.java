package dev.heddle.policies;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.time.Duration;
import java.util.Locale;
import java.util.OptionalDouble;

/** How long an ask holds out for its hosts and then their racks, and how nodes are filled. */
public record Placement(Duration hostWait, Duration rackWait, boolean packs) {
  private static final Duration DEFAULT_WAIT = Duration.ofSeconds(1);
  private static final long MAX_MILLIS = Duration.ofDays(1).toMillis();
  private static final String ORDER = "heddle.scheduler.placement";

  public static Placement read(PluginSettings settings) {
    return read(settings, DEFAULT_WAIT, DEFAULT_WAIT);
  }

  /** Heddle's own keys beat the waits given here, which a policy derives from Hadoop's. */
  public static Placement read(PluginSettings settings, Duration hostWait, Duration rackWait) {
    String order = settings.get(ORDER).orElse("");
    boolean packs =
        switch (order.toLowerCase(Locale.ROOT)) {
          case "", "spread" -> false;
          case "pack" -> true;
          default ->
              throw new InvalidSettingException(
                  ORDER, Values.quote(order) + " must be spread or pack");
        };
    return new Placement(
        millis(settings, "heddle.scheduler.host-wait-ms", hostWait),
        millis(settings, "heddle.scheduler.rack-wait-ms", rackWait),
        packs);
  }

  /** The time in which every node reports once: one scheduling opportunity each, in Hadoop. */
  public static Duration heartbeat(PluginSettings settings) {
    return millis(
        settings, "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", DEFAULT_WAIT);
  }

  private static Duration millis(PluginSettings settings, String key, Duration otherwise) {
    OptionalDouble millis = Values.number(settings, key, 0, MAX_MILLIS);
    return millis.isPresent() ? Duration.ofMillis(Math.round(millis.getAsDouble())) : otherwise;
  }
}
