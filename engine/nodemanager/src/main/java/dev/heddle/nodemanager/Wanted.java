package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.protocol.internal.JsonObject;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A local resource as one launch asks for it. */
record Wanted(LocalResource resource, Launch launch) {
  private static final int LONGEST_NAME = 200;

  ApplicationId application() {
    return launch.id().applicationId();
  }

  String user() {
    return launch.token().user();
  }

  /** Without a timestamp, another application could be given a version that has been replaced. */
  boolean isShared() {
    return resource.visibility() != Visibility.APPLICATION && resource.timestamp() >= 0;
  }

  boolean isPublic() {
    return isShared() && resource.visibility() == Visibility.PUBLIC;
  }

  /** The same for all who may share one copy. */
  String key() {
    String sharers = isPublic() ? "public" : isShared() ? "user " + user() : "" + application();
    String identity =
        JsonObject.of("sharers", sharers)
            .put("uri", resource.uri())
            .put("type", resource.type())
            .put("pattern", resource.pattern())
            .put("size", resource.size())
            .put("timestamp", resource.timestamp())
            .toString();
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(identity.getBytes(UTF_8));
      return HexFormat.of().formatHex(digest, 0, 20);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /** The source's own name, as far as any locale can spell it. */
  String name() {
    String path = Objects.toString(resource.uri().getPath(), "");
    String name =
        path.substring(Math.max(path.lastIndexOf('/') + 1, path.length() - LONGEST_NAME))
            .replaceAll("^\\.|[^ -~]", "_");
    return name.isEmpty() ? "file" : name;
  }

  Scheme.Request request(@Nullable Account owner) {
    return new Scheme.Request(
        resource,
        application(),
        user(),
        launch.context().secretFiles(),
        owner == null ? List.of() : owner.prefix(),
        HadoopLaunch.is(launch.context()));
  }
}
