package dev.heddle.protocol.internal;

import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import java.net.URI;

/** A local resource in the shape of YARN's REST API. */
final class LocalResourceJson {
  private LocalResourceJson() {}

  static JsonObject write(LocalResource resource) {
    return JsonObject.of("resource", resource.uri())
        .put("type", resource.type())
        .put("pattern", resource.type() == LocalResource.Type.PATTERN ? resource.pattern() : null)
        .put("visibility", resource.visibility())
        .put("size", resource.size())
        .put("timestamp", resource.timestamp());
  }

  static LocalResource read(JsonObject json) {
    SubmissionJson.refuseAllBut(
        json, "resource", "type", "pattern", "visibility", "size", "timestamp");
    LocalResource resource = LocalResource.file(URI.create(json.string("resource")));
    LocalResource.Type type =
        json.has("type")
            ? json.constant("type", LocalResource.Type.class)
            : LocalResource.Type.FILE;
    if (type == LocalResource.Type.PATTERN) {
      resource = resource.unpacked(json.string("pattern", ".*"));
    } else if (!json.string("pattern", "").isEmpty()) {
      throw new IllegalArgumentException("a local resource with a pattern needs the type PATTERN");
    } else if (type == LocalResource.Type.ARCHIVE) {
      resource = resource.unpacked();
    }
    if (json.has("visibility")) {
      resource = resource.withVisibility(json.constant("visibility", Visibility.class));
    }
    long size = json.longValue("size", LocalResource.UNKNOWN);
    if (size != LocalResource.UNKNOWN) {
      resource = resource.withSize(size);
    }
    long timestamp = json.longValue("timestamp", LocalResource.UNKNOWN);
    return timestamp == LocalResource.UNKNOWN ? resource : resource.withTimestamp(timestamp);
  }
}
