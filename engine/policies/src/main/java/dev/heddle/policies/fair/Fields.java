package dev.heddle.policies.fair;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Values;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The settings inside one element. The last of a name wins, and those never taken are ignored. */
final class Fields {
  /** Stands for a timeout that never runs out. */
  static final Duration NEVER = Duration.ofDays(365_000);

  /** As Java reads one: Hadoop's own manual writes {@code -1.0f}. */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})([eE][+-]?\\d{1,2})?[fFdD]?");

  private static final Map<String, String> SYNONYMS =
      Map.of(
          "schedulingMode", "schedulingPolicy",
          "defaultQueueSchedulingMode", "defaultQueueSchedulingPolicy");

  /** By today's name, those of MapReduce's first fair scheduler, which YARN passes over. */
  private static final Map<String, String> FORMER_NAMES =
      Map.of(
          "maxRunningApps", "maxRunningJobs",
          "userMaxAppsDefault", "userMaxJobsDefault",
          "queueMaxAppsDefault", "poolMaxJobsDefault",
          "defaultQueueSchedulingPolicy", "defaultPoolSchedulingMode");

  private final Map<String, Element> untaken = new LinkedHashMap<>();
  private final QuotaReader quotas;
  private final Report report;

  Fields(QuotaReader quotas, Report report) {
    this.quotas = quotas;
    this.report = report;
  }

  void add(Element element) {
    Element earlier = untaken.put(SYNONYMS.getOrDefault(element.tag(), element.tag()), element);
    if (earlier != null && !earlier.rawText().equals(element.rawText())) {
      report.warn(
          earlier,
          "<%s> is ignored, because line %d sets it again"
              .formatted(earlier.tag(), element.line()));
    }
  }

  private Optional<Element> takeRaw(String tag) {
    Element element = untaken.remove(tag);
    if (element == null && FORMER_NAMES.containsKey(tag)) {
      element = untaken.remove(FORMER_NAMES.get(tag));
      if (element != null) {
        report.warn(
            element,
            "<%s> is read as <%s>; Hadoop 3.4 ignores this older name"
                .formatted(element.tag(), tag));
      }
    }
    return Optional.ofNullable(element);
  }

  private Optional<Element> take(String tag) {
    Optional<Element> element = takeRaw(tag);
    if (element.isPresent() && element.get().text().isEmpty()) {
      report.warn(element.get(), "<" + element.get().tag() + "> is ignored, because it is empty");
      return Optional.empty();
    }
    return element;
  }

  private double number(Element element) {
    if (!NUMBER.matcher(element.text()).matches()) {
      throw refuse(element, "a number such as 2 or 0.5");
    }
    return Double.parseDouble(element.text());
  }

  Optional<Double> weight(String tag) {
    return take(tag).map(element -> within(element, 0, Float.MAX_VALUE));
  }

  Optional<Double> fraction(String tag) {
    return take(tag).map(element -> within(element, 0, 1));
  }

  /** A fraction, or infinity for -1, which lifts the limit. */
  Optional<Sourced<Double>> share(String tag) {
    return take(tag)
        .map(
            element ->
                new Sourced<>(
                    number(element) == -1 ? Double.POSITIVE_INFINITY : within(element, 0, 1),
                    element));
  }

  Optional<Sourced<Integer>> count(String tag) {
    return take(tag)
        .map(
            element -> {
              if (number(element) % 1 != 0) {
                throw refuse(element, "a whole number");
              }
              return new Sourced<>((int) within(element, 0, Integer.MAX_VALUE), element);
            });
  }

  Optional<Duration> seconds(String tag) {
    return take(tag)
        .map(element -> Math.min(within(element, 0, Double.MAX_VALUE), (double) NEVER.toSeconds()))
        .map(seconds -> Duration.ofMillis(Math.round(seconds * 1000)));
  }

  Optional<Boolean> flag(String tag) {
    return take(tag).map(element -> report.flag(element, "<" + tag + ">", element.text()));
  }

  Optional<Sourced<Order>> order(String tag) {
    return take(tag)
        .map(
            element ->
                new Sourced<>(
                    Order.named(element.text())
                        .orElseThrow(() -> refuse(element, "fair, drf or fifo")),
                    element));
  }

  Optional<Sourced<Quota>> quota(String tag, long unlisted) {
    return take(tag).map(element -> new Sourced<>(quotas.read(element, unlisted), element));
  }

  Optional<AccessList> accessList(String tag) {
    Optional<Element> element = takeRaw(tag);
    if (element.isPresent() && element.get().rawText().isEmpty()) {
      report.warn(
          element.get(), "<" + tag + "> names nobody; Hadoop 3.4 wants a space in it to say that");
    }
    return element.map(found -> AccessList.parse(found.rawText()));
  }

  /** Looks at an element without taking it. */
  Optional<Element> peek(String tag) {
    return Optional.ofNullable(untaken.get(tag));
  }

  /** Reports what was never taken. */
  void ignoreRest() {
    untaken.values().forEach(report::ignore);
    untaken.clear();
  }

  private double within(Element element, double lowest, double highest) {
    double value = number(element);
    double clamped = Math.max(lowest, Math.min(highest, value));
    if (clamped != value) {
      report.warn(
          element,
          "<%s> is %s, which counts as %.0f".formatted(element.tag(), element.text(), clamped));
    }
    return clamped;
  }

  private RuntimeException refuse(Element element, String expected) {
    return report.error(
        element,
        "<%s> is %s, which is not %s"
            .formatted(element.tag(), Values.quote(element.text()), expected));
  }
}
