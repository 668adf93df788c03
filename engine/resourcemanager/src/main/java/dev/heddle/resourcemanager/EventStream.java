package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.Subject;
import dev.heddle.resourcemanager.EventLog.Event;
import dev.heddle.resourcemanager.Permissions.Asker;
import dev.heddle.resourcemanager.Permissions.Right;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Outlet;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Sends the {@link EventLog} to subscribers as server-sent events. Each has only a place in that
 * log, so one that reads slowly costs no memory: it falls off the log's end, and is told of the
 * gap.
 */
final class EventStream {
  static final int MOST_SUBSCRIBERS = 128;
  static final int MOST_PER_USER = 32;
  static final long TICK_MILLIS = 250;

  private static final int EVENTS_PER_TICK = 512;

  /** A stream then ends, so that its subscriber's credential is checked again. */
  private static final long LIFETIME_MILLIS = 300_000;

  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(2);
  private static final byte[] GREETING = "retry: 1000\n\n".getBytes(StandardCharsets.UTF_8);
  private static final List<String> TYPES = List.of("application", "node", "cluster");

  /** Once added, it is used only on the stream's thread. */
  private static final class Subscriber {
    final Outlet outlet = new Outlet(GREETING);
    final Asker asker;
    final Set<String> types;
    final long endsAt;
    long cursor;
    boolean missedSome;
    boolean awaitsRights;
    long wroteAt = System.nanoTime() - QUIET_NANOS;
    @Nullable JsonObject lastSample;

    Subscriber(Asker asker, Set<String> types, long millis) {
      this.asker = asker;
      this.types = types;
      endsAt = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    }
  }

  private final Feed feed;
  private final Permissions permissions;
  private final Sampler sampler;
  private final Executor thread;
  private final String idPrefix;
  private final CopyOnWriteArrayList<Subscriber> subscribers = new CopyOnWriteArrayList<>();

  /** What this tick has written for one subscriber, and can give the next. */
  private final Map<Long, String> texts = new HashMap<>();

  EventStream(
      Cluster cluster, Feed feed, Permissions permissions, Sampler sampler, Executor thread) {
    this.feed = feed;
    this.permissions = permissions;
    this.sampler = sampler;
    this.thread = thread;
    idPrefix = cluster.epochBegan + "-";
  }

  Router addTo(Router router) {
    return router.add("GET", "/ws/v1/cluster/events", Router.Access.USERS, this::subscribe);
  }

  /** On the stream's thread. */
  void tick() {
    texts.clear();
    Map<Long, List<Event>> byCursor = new HashMap<>();
    for (Subscriber subscriber : subscribers) {
      if (subscriber.outlet.hasFailed() || System.nanoTime() - subscriber.endsAt > 0) {
        subscriber.outlet.close();
        subscribers.remove(subscriber);
      } else if (subscriber.outlet.isReady() && !subscriber.awaitsRights) {
        offer(
            subscriber,
            byCursor.computeIfAbsent(
                subscriber.cursor,
                cursor -> feed.read(model -> model.events.after(cursor, EVENTS_PER_TICK))));
      }
    }
  }

  private Reply subscribe(Call call) {
    Set<String> types = Filters.words(call, "types");
    for (String type : types) {
      if (!TYPES.contains(type)) {
        throw new IllegalArgumentException(
            Printable.quote(type) + " is not a type of event; use some of " + TYPES);
      }
    }
    Subject.User token = call.identity().token();
    long seconds = LIFETIME_MILLIS / 1000;
    if (token != null) {
      seconds = Math.min(seconds, token.expiry() - System.currentTimeMillis() / 1000 - 1);
    }
    Subscriber subscriber =
        new Subscriber(
            RouteGuard.asker(call), types.isEmpty() ? Set.copyOf(TYPES) : types, 1000 * seconds);
    place(subscriber, call.header("Last-Event-ID").strip());
    admit(subscriber);
    return Reply.of("text/event-stream", subscriber.outlet).withHeader("X-Accel-Buffering", "no");
  }

  private void place(Subscriber subscriber, String lastId) {
    long last = feed.read(model -> model.events.last());
    String number = lastId.startsWith(idPrefix) ? lastId.substring(idPrefix.length()) : "";
    boolean known = number.matches("[0-9]{1,18}") && Long.parseLong(number) <= last;
    subscriber.cursor = known ? Long.parseLong(number) : last;
    subscriber.missedSome = !known && !lastId.isEmpty();
  }

  private synchronized void admit(Subscriber subscriber) {
    String user = subscriber.asker.name();
    if (subscribers.size() >= MOST_SUBSCRIBERS
        || subscribers.stream().filter(other -> other.asker.name().equals(user)).count()
            >= MOST_PER_USER) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "the event stream takes %d subscribers, and %d of one user; close one, or poll instead"
              .formatted(MOST_SUBSCRIBERS, MOST_PER_USER));
    }
    subscribers.add(subscriber);
  }

  /** If the subscriber's rights cannot be found out just now, the next tick tries again. */
  private void offer(Subscriber subscriber, List<Event> events) {
    List<ApplicationReport> applications =
        subscriber.types.contains("application")
            ? events.stream().map(Event::application).filter(Objects::nonNull).toList()
            : List.of();
    CompletableFuture<List<ApplicationReport>> viewable;
    try {
      viewable =
          subscriber.asker.proven()
              ? permissions.select(subscriber.asker, Right.VIEW, applications)
              : CompletableFuture.completedFuture(applications);
    } catch (HeddleException busy) {
      return;
    }
    subscriber.awaitsRights = true;
    var unused =
        viewable.whenCompleteAsync(
            (allowed, failure) -> {
              subscriber.awaitsRights = false;
              if (failure == null && subscriber.outlet.isReady()) {
                send(subscriber, events, allowed);
              }
            },
            thread);
  }

  private void send(Subscriber subscriber, List<Event> events, List<ApplicationReport> viewable) {
    Set<ApplicationReport> allowed = Collections.newSetFromMap(new IdentityHashMap<>());
    allowed.addAll(viewable);
    StringBuilder text = new StringBuilder();
    if (subscriber.missedSome
        || (!events.isEmpty() && events.get(0).number() > subscriber.cursor + 1)) {
      text.append(frame("gap", JsonObject.of("time", System.currentTimeMillis())));
    }
    for (Event event : events) {
      if (event.node() != null
          ? subscriber.types.contains("node")
          : allowed.contains(event.application())) {
        text.append(texts.computeIfAbsent(event.number(), number -> frame(event)));
      }
      subscriber.cursor = event.number();
    }
    JsonObject sample = sampler.latest();
    if (subscriber.types.contains("cluster") && !sample.equals(subscriber.lastSample)) {
      text.append(frame("cluster", sample));
    }
    if (text.length() > 0 || System.nanoTime() - subscriber.wroteAt > QUIET_NANOS) {
      // An id alone is no event. It keeps the subscriber's place, and shows if that has gone.
      text.append("id: " + idPrefix + subscriber.cursor + "\n\n");
      subscriber.outlet.write(text.toString().getBytes(StandardCharsets.UTF_8));
      subscriber.wroteAt = System.nanoTime();
    }
    subscriber.missedSome = false;
    subscriber.lastSample = sample;
  }

  private String frame(Event event) {
    String id = "id: " + idPrefix + event.number() + "\n";
    JsonObject json = JsonObject.of("time", event.time());
    NodeReport node = event.node();
    if (node != null) {
      json.put("id", node.id())
          .put("state", node.state())
          .put("rack", node.rack())
          .put("healthReport", node.healthReport());
      return id + frame("node", json);
    }
    ApplicationReport app = Objects.requireNonNull(event.application());
    json.put("id", app.id())
        .put("state", app.state())
        .put("finalStatus", app.finalStatus())
        .put("name", app.name())
        .put("user", app.user())
        .put("queue", app.queue())
        .put("priority", app.priority())
        .put("currentAppAttemptId", app.currentAttempt());
    return id + frame("application", json);
  }

  /** JSON escapes line breaks, so no user's text can begin a field of its own. */
  private static String frame(String type, JsonObject data) {
    return "event: " + type + "\ndata: " + data + "\n\n";
  }
}
