package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.ResourceJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.StartException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The stored form of facts. docs/high-availability.md lists the keys. */
final class FactJson {
  private static final int VERSION = 1;

  private FactJson() {}

  /** The keys that a fact sets, and with null, those that it removes. */
  static Map<String, byte @Nullable []> write(Fact fact) {
    Map<String, byte @Nullable []> changes = new HashMap<>();
    if (fact instanceof Fact.ClusterChanged cluster) {
      List<JsonObject> types = new ArrayList<>();
      cluster
          .types()
          .forEach((epoch, names) -> types.add(JsonObject.of("since", epoch).put("names", names)));
      changes.put(
          "cluster",
          entry(
              "cluster",
              JsonObject.of("timestamp", cluster.timestamp())
                  .put("epoch", cluster.epoch())
                  .put("lastId", cluster.lastId())
                  .put("types", types)));
    } else if (fact instanceof Fact.ApplicationSubmitted app) {
      changes.put(
          key(app.submission().id(), "submission"),
          entry(
              "submission",
              JsonObject.of("submission", SubmissionJson.write(app.submission()))
                  .put("user", app.user().user())
                  .put("groups", app.user().groups())
                  .put("queue", app.queue())
                  .put("masterSize", ResourceJson.write(app.masterSize()))
                  .put("time", app.time())));
    } else if (fact instanceof Fact.AttemptChanged attempt) {
      changes.put(
          key(attempt.report().id()),
          entry(
              "attempt",
              JsonObject.of("report", ReportJson.write(attempt.report()))
                  .put("host", attempt.host())
                  .put("rpcPort", attempt.rpcPort())
                  .put("trackingUrl", attempt.trackingUrl())
                  .put("counted", attempt.counted())
                  .put("launchTime", attempt.launchTime())));
    } else if (fact instanceof Fact.ApplicationMoved moved) {
      changes.put(
          key(moved.id(), "queue"),
          entry("queue", JsonObject.of("id", moved.id()).put("queue", moved.queue())));
    } else if (fact instanceof Fact.DeadlineChanged changed) {
      changes.put(
          key(changed.id(), "deadline"),
          entry("deadline", JsonObject.of("id", changed.id()).put("deadline", changed.deadline())));
    } else if (fact instanceof Fact.PriorityChanged changed) {
      changes.put(
          key(changed.id(), "priority"),
          entry("priority", JsonObject.of("id", changed.id()).put("priority", changed.priority())));
    } else if (fact instanceof Fact.ApplicationEnded ended) {
      ApplicationReport report = ended.report();
      changes.put(
          key(report.id(), "end"),
          entry("end", JsonObject.of("report", ReportJson.write(report, report.finishTime()))));
      List.of("submission", "queue", "priority", "deadline")
          .forEach(part -> changes.put(key(report.id(), part), null));
    } else if (fact instanceof Fact.NodeChanged node) {
      changes.put(
          "node/" + node.id(),
          entry(
              "node",
              JsonObject.of("id", node.id())
                  .put("rack", node.rack())
                  .put("label", node.label())
                  .put("capacity", ResourceJson.write(node.capacity()))
                  .put("suspect", node.suspect())));
    } else if (fact instanceof Fact.NodeLeft node) {
      changes.put("node/" + node.id(), null);
    } else if (fact instanceof Fact.NodeDrained node) {
      changes.put(
          "drained/" + node.id(),
          node.drained() ? entry("drained", JsonObject.of("id", node.id())) : null);
    }
    return changes;
  }

  /** Removes all that is kept of the ended application whose last attempt this was. */
  static Map<String, byte @Nullable []> forget(AttemptId last) {
    Map<String, byte @Nullable []> changes = new HashMap<>();
    changes.put(key(last.applicationId(), "end"), null);
    for (int attempt = 1; attempt <= last.attempt(); attempt++) {
      changes.put(key(new AttemptId(last.applicationId(), attempt)), null);
    }
    return changes;
  }

  static Fact read(String key, byte[] value) {
    try {
      JsonObject json = Json.parse(value);
      if (json.longValue("version") > VERSION) {
        throw new StartException(
            "the ledger's entry "
                + Printable.quote(key)
                + " was written by a newer release of Heddle; run that release");
      }
      return read(json);
    } catch (IllegalArgumentException | HeddleException e) {
      throw new StartException(
          "the ledger's entry " + Printable.quote(key) + " cannot be read: " + e.getMessage(), e);
    }
  }

  private static Fact read(JsonObject json) {
    return switch (json.string("kind")) {
      case "cluster" -> {
        NavigableMap<Integer, List<String>> types = new TreeMap<>();
        json.objects("types")
            .forEach(each -> types.put(each.intValue("since", 0), each.strings("names")));
        yield new Fact.ClusterChanged(
            json.longValue("timestamp"),
            json.intValue("epoch", 0),
            json.intValue("lastId", 0),
            types);
      }
      case "submission" ->
          new Fact.ApplicationSubmitted(
              SubmissionJson.readSubmission(json.object("submission")),
              new User(json.string("user"), json.strings("groups")),
              json.string("queue"),
              ResourceJson.read(json.object("masterSize")),
              json.longValue("time"));
      case "attempt" ->
          new Fact.AttemptChanged(
              ReportJson.readAttempt(json.object("report")),
              json.string("host"),
              json.intValue("rpcPort", -1),
              json.string("trackingUrl"),
              json.bool("counted", false),
              json.longValue("launchTime"));
      case "queue" ->
          new Fact.ApplicationMoved(ApplicationId.parse(json.string("id")), json.string("queue"));
      case "deadline" ->
          new Fact.DeadlineChanged(
              ApplicationId.parse(json.string("id")), json.longValue("deadline"));
      case "priority" ->
          new Fact.PriorityChanged(
              ApplicationId.parse(json.string("id")), json.intValue("priority", 0));
      case "end" -> new Fact.ApplicationEnded(ReportJson.readApplication(json.object("report")));
      case "node" ->
          new Fact.NodeChanged(
              NodeId.parse(json.string("id")),
              json.string("rack"),
              json.string("label"),
              ResourceJson.read(json.object("capacity")),
              json.bool("suspect", false));
      case "drained" -> new Fact.NodeDrained(NodeId.parse(json.string("id")), true);
      default ->
          throw new IllegalArgumentException(
              "its kind is unknown, so a newer release of Heddle may have written it");
    };
  }

  private static byte[] entry(String kind, JsonObject fields) {
    return Json.bytes(fields.put("kind", kind).put("version", VERSION));
  }

  private static String key(ApplicationId id, String part) {
    return "app/" + id.id() + "/" + part;
  }

  /** Padded, so that the keys' order is the attempts'. */
  private static String key(AttemptId id) {
    return key(id.applicationId(), String.format(Locale.ROOT, "attempt/%04d", id.attempt()));
  }
}
