package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.runtime.Call;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The query parameters by which YARN's list routes choose what they show. */
final class Filters {
  private Filters() {}

  /** From {@code states}, or YARN's older {@code state}. With neither, all of them. */
  static <E extends Enum<E>> Set<E> states(Call call, Class<E> type) {
    Set<E> states = EnumSet.noneOf(type);
    for (String parameter : List.of("states", "state")) {
      words(call, parameter).forEach(name -> states.add(constant(type, name)));
    }
    return states.isEmpty() ? EnumSet.allOf(type) : states;
  }

  /** Every filter of the list of applications but its states and its limit. */
  static Predicate<ApplicationReport> applications(Call call) {
    String status = call.query("finalStatus", "");
    FinalStatus finalStatus = status.isBlank() ? null : constant(FinalStatus.class, status);
    String user = call.query("user", "");
    String name = call.query("name", "");
    String queue = call.query("queue", "");
    Set<String> types = words(call, "applicationTypes");
    Set<String> tags = words(call, "applicationTags");
    LongPredicate started = period(call, "startedTime");
    LongPredicate finished = period(call, "finishedTime");
    return app ->
        (finalStatus == null || app.finalStatus() == finalStatus)
            && (user.isEmpty() || app.user().equals(user))
            && (name.isEmpty() || app.name().equals(name))
            && (queue.isEmpty() || isIn(app.queue(), queue))
            && (types.isEmpty() || types.contains(lower(app.applicationType())))
            && (tags.isEmpty() || app.tags().stream().map(Filters::lower).anyMatch(tags::contains))
            && started.test(app.startTime())
            && finished.test(app.finishTime());
  }

  static long limit(Call call) {
    long limit = call.query("limit", Long.MAX_VALUE);
    if (limit <= 0) {
      throw new IllegalArgumentException("the parameter 'limit' must be above 0");
    }
    return limit;
  }

  /** A parameter's comma-separated words, in lower case. */
  static Set<String> words(Call call, String parameter) {
    return Arrays.stream(call.query(parameter, "").split(",", -1))
        .map(word -> lower(word.strip()))
        .filter(word -> !word.isEmpty())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  static <E extends Enum<E>> E constant(Class<E> type, String name) {
    String upper = name.strip().toUpperCase(Locale.ROOT);
    try {
      return Enum.valueOf(type, upper);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          Printable.quote(upper) + " is not a state; use one of " + EnumSet.allOf(type), e);
    }
  }

  /** The queue may be named by its path or its last parts, and may be a parent. */
  private static boolean isIn(String path, String queue) {
    return ("." + path + ".").contains("." + queue + ".");
  }

  private static LongPredicate period(Call call, String parameter) {
    long begin = call.query(parameter + "Begin", 0);
    long end = call.query(parameter + "End", Long.MAX_VALUE);
    if (begin < 0 || begin > end) {
      throw new IllegalArgumentException(
          parameter + "Begin must be from 0 to " + parameter + "End, in epoch milliseconds");
    }
    return time -> time >= begin && time <= end;
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
