package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.runtime.Call;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** One page of the console's list of applications, as a query asks for it. */
final class ApplicationSearch {
  private static final int MOST_PER_PAGE = 200;
  private static final int MOST_WORDS = 16;
  private static final Comparator<ApplicationReport> OLDEST =
      Comparator.comparing(ApplicationReport::id);
  private static final Map<String, Comparator<ApplicationReport>> ORDERS =
      Map.of(
          "newest", OLDEST.reversed(),
          "oldest", OLDEST,
          "name", Comparator.comparing(ApplicationReport::name, String.CASE_INSENSITIVE_ORDER),
          "memory", Comparator.comparingLong(app -> -app.allocated().memoryMb()),
          "containers", Comparator.comparingInt(app -> -app.runningContainers()));

  private final Predicate<ApplicationReport> filter;
  private final List<String> words;
  private final String status;
  private final Comparator<ApplicationReport> order;
  private final boolean needsFigures;
  private final long page;
  private final long size;

  ApplicationSearch(Call call) {
    filter = Filters.applications(call);
    words = List.of(call.query("q", "").strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
    if (words.size() > MOST_WORDS) {
      throw new IllegalArgumentException("a search may have " + MOST_WORDS + " words");
    }
    status = call.query("status", "");
    order =
        ORDERS
            .getOrDefault(call.query("sort", ""), OLDEST.reversed())
            .thenComparing(OLDEST.reversed());
    needsFigures = List.of("memory", "containers").contains(call.query("sort", ""));
    page = Math.max(1, call.query("page", 1));
    size = Math.max(1, Math.min(MOST_PER_PAGE, call.query("size", 50)));
  }

  /** The one word for its state and its final status. */
  static String status(ApplicationReport app) {
    return switch (app.state()) {
      case NEW, NEW_SAVING, SUBMITTED, ACCEPTED -> "waiting";
      case RUNNING -> "running";
      case FAILED -> "failed";
      case KILLED -> "killed";
      case FINISHED ->
          app.finalStatus() == FinalStatus.FAILED
              ? "failed"
              : app.finalStatus() == FinalStatus.KILLED ? "killed" : "succeeded";
    };
  }

  static JsonObject write(ApplicationReport app, long now) {
    return ReportJson.write(app, now).put("status", status(app));
  }

  /** Whatever its status, since the page counts each. */
  boolean matches(ApplicationReport app) {
    if (!filter.test(app)) {
      return false;
    }
    if (words.get(0).isEmpty()) {
      return true;
    }
    String tags = String.join(" ", app.tags());
    String text =
        String.join(
                " ",
                app.id().toString(),
                app.name(),
                app.user(),
                app.queue(),
                app.applicationType(),
                tags)
            .toLowerCase(Locale.ROOT);
    return words.stream().allMatch(text::contains);
  }

  /**
   * Past the last page, it is the last.
   *
   * @param figures adds what each holds, which is asked of no more than need it
   */
  JsonObject page(
      List<ApplicationReport> matching, UnaryOperator<List<ApplicationReport>> figures) {
    Map<String, Integer> byStatus = new HashMap<>();
    List<ApplicationReport> chosen = new ArrayList<>();
    for (ApplicationReport app : matching) {
      String own = status(app);
      byStatus.merge(own, 1, Integer::sum);
      if (status.isEmpty() || status.equals(own)) {
        chosen.add(app);
      }
    }
    List<ApplicationReport> sorted = needsFigures ? new ArrayList<>(figures.apply(chosen)) : chosen;
    sorted.sort(order);
    JsonObject counts = new JsonObject();
    byStatus.forEach(counts::put);
    long pages = Math.max(1, (sorted.size() + size - 1) / size);
    long shown = Math.min(page, pages);
    long now = System.currentTimeMillis();
    return JsonObject.of("counts", counts)
        .put("total", sorted.size())
        .put("page", shown)
        .put("pages", pages)
        .put(
            "apps",
            figures.apply(sorted.stream().skip((shown - 1) * size).limit(size).toList()).stream()
                .map(app -> write(app, now))
                .toList());
  }
}
