package dev.heddle.protocol.internal;

import dev.heddle.protocol.Resource;
import java.util.ArrayList;
import java.util.List;

/** A resource in YARN's shape: {@code memory}, {@code vCores} and a list of any other types. */
public final class ResourceJson {
  private ResourceJson() {}

  public static JsonObject write(Resource resource) {
    JsonObject json = JsonObject.of("memory", resource.memoryMb()).put("vCores", resource.vcores());
    if (!resource.extras().isEmpty()) {
      List<JsonObject> extras = new ArrayList<>();
      resource
          .extras()
          .forEach((type, amount) -> extras.add(JsonObject.of("name", type).put("value", amount)));
      json.put("resourceInformations", JsonObject.of("resourceInformation", extras));
    }
    return json;
  }

  public static Resource read(JsonObject json) {
    Resource resource = Resource.of(json.longValue("memory", 0), json.longValue("vCores", 0));
    for (JsonObject extra :
        json.objectOrEmpty("resourceInformations").objects("resourceInformation")) {
      resource = resource.with(extra.string("name"), extra.longValue("value"));
    }
    return resource;
  }
}
