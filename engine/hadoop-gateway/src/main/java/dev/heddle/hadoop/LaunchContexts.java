package dev.heddle.hadoop;

import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.apache.hadoop.yarn.api.records.URL;
import org.jspecify.annotations.Nullable;

/** Converts Hadoop's launch contexts. */
public final class LaunchContexts {
  private LaunchContexts() {}

  /** Throws {@link IllegalArgumentException} for one that no node could launch. */
  public static LaunchContext heddle(@Nullable ContainerLaunchContext given) {
    ContainerLaunchContext context = Records.required(given, "a launch context");
    LaunchContext.Builder launch =
        HadoopLaunch.builder(context.getCommands(), context.getEnvironment())
            .retryPolicy(retries(context.getContainerRetryContext()));
    context
        .getLocalResources()
        .forEach((key, value) -> launch.localResource(HadoopLaunch.path(key), resource(value)));
    context.getServiceData().forEach((name, data) -> launch.serviceData(name, Records.bytes(data)));
    ByteBuffer tokens = context.getTokens();
    if (tokens != null && tokens.hasRemaining()) {
      launch.secretFile(HadoopLaunch.TOKEN_FILE, Records.bytes(tokens));
    }
    return launch.build();
  }

  private static LocalResource resource(org.apache.hadoop.yarn.api.records.LocalResource given) {
    return HadoopLaunch.resource(
        uri(Records.required(given.getResource(), "a local resource's URL")),
        LocalResource.Type.valueOf(
            Records.required(given.getType(), "a local resource's type").name()),
        given.getPattern(),
        LocalResource.Visibility.valueOf(
            Records.required(given.getVisibility(), "a local resource's visibility").name()),
        given.getTimestamp());
  }

  private static URI uri(URL url) {
    try {
      return url.toPath().toUri();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(
          "a local resource's URL is malformed: " + e.getReason(), e);
    }
  }

  private static RetryPolicy retries(@Nullable ContainerRetryContext retry) {
    if (retry == null || retry.getRetryPolicy() == ContainerRetryPolicy.NEVER_RETRY) {
      return RetryPolicy.NEVER;
    }
    int count = retry.getMaxRetries() < RetryPolicy.FOREVER ? 0 : retry.getMaxRetries();
    Duration interval = Duration.ofMillis(Math.max(0, retry.getRetryInterval()));
    if (retry.getRetryPolicy() == ContainerRetryPolicy.RETRY_ON_ALL_ERRORS) {
      return RetryPolicy.always(count, interval);
    }
    Set<Integer> codes = Objects.requireNonNullElse(retry.getErrorCodes(), Set.of());
    return codes.isEmpty() ? RetryPolicy.NEVER : RetryPolicy.onExitCodes(codes, count, interval);
  }
}
