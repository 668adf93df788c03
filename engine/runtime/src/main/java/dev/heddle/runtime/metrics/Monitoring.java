package dev.heddle.runtime.metrics;

import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** The routes {@code /health}, {@code /ready} and {@code /metrics}. */
public final class Monitoring {
  private final Monitored daemon;
  private final Map<String, LongAdder> answers = new LinkedHashMap<>();
  private final LongAdder done = outcome("done");
  private final LongAdder invalid = outcome("invalid");
  private final LongAdder refused = outcome("refused");
  private final LongAdder throttled = outcome("throttled");
  private final LongAdder unavailable = outcome("unavailable");
  private final LongAdder failed = outcome("failed");

  public Monitoring(Monitored daemon) {
    this.daemon = daemon;
  }

  public Router addTo(Router router) {
    return router
        .observe(this::count)
        .add("GET", "/health", Access.PUBLIC, call -> health())
        .add("GET", "/ready", Access.PUBLIC, call -> readiness())
        .addAsync("GET", "/metrics", Access.MONITORS, this::metrics);
  }

  /** It fails only for what a restart would cure. */
  private Reply health() {
    Status status = daemon.status();
    return reply(status, status != Status.STUCK);
  }

  private Reply readiness() {
    Status status = daemon.status();
    return reply(status, status == Status.UP);
  }

  private static Reply reply(Status status, boolean good) {
    return Reply.json(JsonObject.of("status", status.name()).put("meaning", status.meaning))
        .withStatus(good ? 200 : 503);
  }

  private CompletionStage<Reply> metrics(Call call) {
    return daemon.measure().thenApplyAsync(this::write, call.executor());
  }

  private Reply write(Consumer<Sheet> figures) {
    Sheet sheet = new Sheet(daemon.name());
    Status now = daemon.status();
    Sheet.Family statuses = sheet.gauges("status", "1 for the status that /ready gives.", "status");
    daemon.statuses().forEach(each -> statuses.put(each == now ? 1 : 0, each));
    Sheet.Family calls = sheet.counters("http_calls", "HTTP calls answered.", "outcome");
    answers.forEach((outcome, count) -> calls.put(count.sum(), outcome));
    figures.accept(sheet);
    return sheet.toReply();
  }

  private void count(int status) {
    LongAdder outcome =
        switch (status) {
          case 401, 403 -> refused;
          case 429 -> throttled;
          case 500 -> failed;
          default -> status < 400 ? done : status < 500 ? invalid : unavailable;
        };
    outcome.increment();
  }

  private LongAdder outcome(String name) {
    return answers.computeIfAbsent(name, unused -> new LongAdder());
  }
}
