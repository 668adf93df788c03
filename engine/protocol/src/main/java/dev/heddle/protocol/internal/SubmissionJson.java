package dev.heddle.protocol.internal;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.Submission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Submissions and launch contexts in the shapes of YARN's REST API. A field that would have no
 * effect is refused by name, unless it is empty.
 */
public final class SubmissionJson {
  private static final String ACLS = "application-acls";
  private static final String VIEW = "VIEW_APP";
  private static final String MODIFY = "MODIFY_APP";

  private SubmissionJson() {}

  /** The answer to {@code POST /ws/v1/cluster/apps/new-application}. */
  public static JsonObject write(NewApplication application) {
    return JsonObject.of("application-id", application.id())
        .put("maximum-resource-capability", ResourceJson.write(application.maximumResource()));
  }

  /** The body of {@code POST /ws/v1/cluster/apps}. */
  public static JsonObject write(Submission submission) {
    LaunchContext launch = submission.masterLaunch();
    return JsonObject.of("application-id", submission.id())
        .put("application-name", submission.name())
        .put("application-type", submission.applicationType())
        .put("queue", submission.queue().isEmpty() ? null : submission.queue())
        .put("app-node-label-expression", submission.label().isEmpty() ? null : submission.label())
        .put("priority", submission.priority())
        .put("resource", ResourceJson.write(submission.masterResource()))
        .put("am-container-spec", launch == null ? null : write(launch))
        .put(ACLS, acls(submission))
        .put("max-app-attempts", submission.maxAttempts())
        .put("unmanaged-AM", submission.unmanaged())
        .put("application-tags", JsonObject.of("tag", List.copyOf(submission.tags())))
        .put("keep-containers-across-application-attempts", submission.keepContainers())
        .put("attempt-failures-validity-interval", submission.failureValidityMillis())
        .put("lifetime-seconds", submission.lifetimeSeconds());
  }

  public static JsonObject write(LaunchContext launch) {
    JsonObject commands = JsonObject.of("argv", launch.command());
    return JsonObject.of("commands", commands.put("launcher", launch.launcher()))
        .put(
            "retry-policy",
            launch.retryPolicy().retries() == 0 ? null : RetryJson.write(launch.retryPolicy()))
        .put("environment", entries(launch.environment(), value -> value))
        .put("local-resources", entries(launch.localResources(), LocalResourceJson::write))
        .put("service-data", entries(launch.serviceData(), data -> data))
        .put("secret-files", entries(launch.secretFiles(), content -> content));
  }

  public static NewApplication readNewApplication(JsonObject json) {
    return NewApplication.of(
        ApplicationId.parse(json.string("application-id")),
        ResourceJson.read(json.object("maximum-resource-capability")));
  }

  public static Submission readSubmission(JsonObject json) {
    refuseAllBut(
        json,
        "application-id",
        "application-name",
        "application-type",
        "queue",
        "app-node-label-expression",
        "priority",
        "resource",
        "am-container-spec",
        ACLS,
        "max-app-attempts",
        "unmanaged-AM",
        "application-tags",
        "keep-containers-across-application-attempts",
        "attempt-failures-validity-interval",
        "lifetime-seconds");
    JsonObject tags = json.objectOrEmpty("application-tags");
    refuseAllBut(tags, "tag");
    JsonObject launch = json.objectOrEmpty("am-container-spec");
    JsonObject resource = json.objectOrEmpty("resource");
    refuseAllBut(resource, "memory", "vCores", "resourceInformations");
    return Submission.builder(ApplicationId.parse(json.string("application-id")))
        .name(json.string("application-name", "N/A"))
        .applicationType(json.string("application-type", "YARN"))
        .queue(json.string("queue", ""))
        .label(json.string("app-node-label-expression", ""))
        .priority(json.intValue("priority", 0))
        .masterResource(ResourceJson.read(resource))
        .masterLaunch(isEmpty(launch) ? null : readLaunch(launch))
        .viewAcl(acl(json, launch, VIEW))
        .modifyAcl(acl(json, launch, MODIFY))
        .maxAttempts(json.intValue("max-app-attempts", 0))
        .unmanaged(json.bool("unmanaged-AM", false))
        .tags(Set.copyOf(tags.strings("tag")))
        .keepContainers(json.bool("keep-containers-across-application-attempts", false))
        .failureValidityMillis(Math.max(0, json.longValue("attempt-failures-validity-interval", 0)))
        .lifetimeSeconds(json.longValue("lifetime-seconds", 0))
        .build();
  }

  public static LaunchContext readLaunch(JsonObject json) {
    if (HadoopLaunchJson.describes(json)) {
      return HadoopLaunchJson.read(json);
    }
    refuseAllBut(
        json,
        "commands",
        "retry-policy",
        "environment",
        "local-resources",
        "service-data",
        "secret-files");
    JsonObject commands = json.object("commands");
    refuseAllBut(commands, "argv", "launcher");
    LaunchContext.Builder launch =
        LaunchContext.builder()
            .retryPolicy(RetryJson.read(json.objectOrEmpty("retry-policy")))
            .launcher(commands.strings("launcher"))
            .command(commands.strings("argv"));
    for (JsonObject entry : entries(json, "environment")) {
      launch.environment(entry.string("key"), entry.string("value"));
    }
    for (JsonObject entry : entries(json, "local-resources")) {
      launch.localResource(entry.string("key"), LocalResourceJson.read(entry.object("value")));
    }
    for (JsonObject entry : entries(json, "service-data")) {
      launch.serviceData(entry.string("key"), entry.bytes("value"));
    }
    for (JsonObject entry : entries(json, "secret-files")) {
      launch.secretFile(entry.string("key"), entry.bytes("value"));
    }
    return launch.build();
  }

  private static @Nullable JsonObject acls(Submission submission) {
    Map<String, String> lists =
        new TreeMap<>(Map.of(VIEW, submission.viewAcl(), MODIFY, submission.modifyAcl()));
    lists.values().removeIf(String::isEmpty);
    return lists.isEmpty() ? null : entries(lists, list -> list);
  }

  /** Hadoop has the lists in the launch context, which an unmanaged master lacks. */
  private static String acl(JsonObject submission, JsonObject launch, String right) {
    String list = "";
    for (JsonObject holder : List.of(launch, submission)) {
      for (JsonObject entry : entries(holder, ACLS)) {
        String key = entry.string("key");
        if (!key.equals(VIEW) && !key.equals(MODIFY)) {
          throw new IllegalArgumentException(
              "the keys of '" + ACLS + "' are " + VIEW + " and " + MODIFY);
        }
        list = key.equals(right) ? entry.string("value", "") : list;
      }
    }
    return list;
  }

  private static <V> JsonObject entries(Map<String, V> map, Function<V, Object> writer) {
    List<JsonObject> entries = new ArrayList<>();
    map.forEach(
        (key, value) -> entries.add(JsonObject.of("key", key).put("value", writer.apply(value))));
    return JsonObject.of("entry", entries);
  }

  static List<JsonObject> entries(JsonObject json, String name) {
    JsonObject map = json.objectOrEmpty(name);
    refuseAllBut(map, "entry");
    return map.objects("entry");
  }

  static void refuseAllBut(JsonObject json, String... known) {
    List<String> names = List.of(known);
    json.fields()
        .forEach(
            (name, value) -> {
              if (!names.contains(name) && !isEmpty(value)) {
                throw new IllegalArgumentException(
                    "the field '" + name + "' is not supported; the fields here are " + names);
              }
            });
  }

  private static boolean isEmpty(Object value) {
    if (value instanceof JsonObject object) {
      return object.fields().values().stream().allMatch(SubmissionJson::isEmpty);
    }
    return value.equals(List.of())
        || value.equals("")
        || value.equals(false)
        || value.equals("false");
  }
}
