package dev.heddle.protocol.internal;

import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import java.net.URI;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a launch in Hadoop's own REST shape, which {@code commands.command} gives away. */
final class HadoopLaunchJson {
  private HadoopLaunchJson() {}

  static boolean describes(JsonObject json) {
    return json.object("commands").has("command");
  }

  static LaunchContext read(JsonObject json) {
    SubmissionJson.refuseAllBut(
        json,
        "commands",
        "environment",
        "local-resources",
        "service-data",
        "credentials",
        "application-acls");
    JsonObject commands = json.object("commands");
    SubmissionJson.refuseAllBut(commands, "command");
    LaunchContext.Builder launch =
        HadoopLaunch.builder(
            commands.fields().get("command") instanceof List
                ? commands.strings("command")
                : List.of(commands.string("command")),
            Map.of());
    for (JsonObject entry : SubmissionJson.entries(json, "environment")) {
      launch.environment(entry.string("key"), entry.string("value", ""));
    }
    for (JsonObject entry : SubmissionJson.entries(json, "local-resources")) {
      launch.localResource(HadoopLaunch.path(entry.string("key")), resource(entry.object("value")));
    }
    binaries(json, "service-data").forEach(launch::serviceData);
    JsonObject credentials = json.objectOrEmpty("credentials");
    SubmissionJson.refuseAllBut(credentials, "tokens", "secrets");
    return launch
        .secretFile(
            HadoopLaunch.TOKEN_FILE,
            HadoopCredentials.write(
                binaries(credentials, "tokens"), binaries(credentials, "secrets")))
        .build();
  }

  private static LocalResource resource(JsonObject json) {
    SubmissionJson.refuseAllBut(
        json, "resource", "type", "pattern", "visibility", "size", "timestamp");
    return HadoopLaunch.resource(
        URI.create(json.string("resource")),
        json.has("type")
            ? json.constant("type", LocalResource.Type.class)
            : LocalResource.Type.FILE,
        json.has("pattern") ? json.string("pattern") : null,
        json.has("visibility")
            ? json.constant("visibility", Visibility.class)
            : Visibility.APPLICATION,
        json.longValue("timestamp", LocalResource.UNKNOWN));
  }

  /** Hadoop takes either alphabet of Base64, in lines or not. */
  private static Map<String, byte[]> binaries(JsonObject json, String name) {
    Map<String, byte[]> values = new LinkedHashMap<>();
    for (JsonObject entry : SubmissionJson.entries(json, name)) {
      String text =
          entry.string("value", "").replaceAll("\\s", "").replace('-', '+').replace('_', '/');
      try {
        values.put(entry.string("key"), Base64.getDecoder().decode(text));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException(
            "each entry of '" + name + "' needs a key and Base64", e);
      }
    }
    return values;
  }
}
