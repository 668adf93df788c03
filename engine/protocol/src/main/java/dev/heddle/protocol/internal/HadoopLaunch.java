package dev.heddle.protocol.internal;

import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Launches by Hadoop's conventions, in which the command and the variables are shell text with
 * markers. Such a launch is an ordinary {@link LaunchContext} with a launcher that the node knows.
 */
public final class HadoopLaunch {
  /** The secret file that holds the container's credentials, in Hadoop's token storage format. */
  public static final String TOKEN_FILE = "container_tokens";

  private static final List<String> LAUNCHER = List.of("{{HEDDLE_HADOOP_SHELL}}");
  private static final List<String> OTHER_ARCHIVES = List.of(".zip", ".tar", ".tar.gz", ".tgz");

  private HadoopLaunch() {}

  /** Starts a launch whose token file is empty. */
  public static LaunchContext.Builder builder(
      List<String> commands, Map<String, String> environment) {
    return LaunchContext.builder()
        .launcher(LAUNCHER)
        .command(commands)
        .environment(environment)
        .secretFile(TOKEN_FILE, HadoopCredentials.write(Map.of(), Map.of()));
  }

  public static boolean is(LaunchContext launch) {
    return launch.launcher().equals(LAUNCHER);
  }

  /** A resource's key as a path in the working folder: Hadoop takes {@code ./a//b} for a/b. */
  public static String path(String key) {
    return key.startsWith("/")
        ? key
        : Arrays.stream(key.split("/", -1))
            .filter(part -> !part.isEmpty() && !part.equals("."))
            .collect(Collectors.joining("/"));
  }

  /**
   * A resource as Hadoop means it. The source's suffix decides whether it is unpacked, and its size
   * is not checked.
   */
  public static LocalResource resource(
      URI uri,
      LocalResource.Type type,
      @Nullable String pattern,
      Visibility visibility,
      long timestamp) {
    String scheme = Objects.toString(uri.getScheme(), "").toLowerCase(Locale.ROOT);
    LocalResource resource =
        LocalResource.file(
            scheme.equals("file") && !uri.isOpaque()
                ? URI.create("file://" + uri.getRawPath())
                : uri);
    String name = Objects.toString(uri.getPath(), "").toLowerCase(Locale.ROOT);
    if (type == LocalResource.Type.PATTERN && name.endsWith(".jar")) {
      resource = resource.unpacked(Objects.requireNonNullElse(pattern, ".*"));
    } else if (type != LocalResource.Type.FILE
        && Stream.concat(Stream.of(".jar"), OTHER_ARCHIVES.stream()).anyMatch(name::endsWith)) {
      resource = resource.unpacked();
    }
    resource = resource.withVisibility(visibility);
    // Hadoop's HTTP file system knows no modification times.
    return timestamp < 0 || scheme.startsWith("http")
        ? resource
        : resource.withTimestamp(timestamp);
  }
}
