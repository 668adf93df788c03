package dev.heddle.protocol;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a node needs to start a container: its command, environment and files. */
public final class LaunchContext {
  private final List<String> launcher;
  private final List<String> command;
  private final Map<String, String> environment;
  private final Map<String, LocalResource> localResources;
  private final Map<String, ByteBuffer> secretFiles;
  private final RetryPolicy retryPolicy;
  private final Map<String, ByteBuffer> serviceData;

  private LaunchContext(Builder builder) {
    retryPolicy = builder.retryPolicy;
    launcher = builder.launcher;
    command = builder.command;
    environment = Collections.unmodifiableMap(new LinkedHashMap<>(builder.environment));
    localResources = Collections.unmodifiableMap(new LinkedHashMap<>(builder.localResources));
    secretFiles = new LinkedHashMap<>(builder.secretFiles);
    serviceData = new LinkedHashMap<>(builder.serviceData);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Just a command. */
  public static LaunchContext of(String... command) {
    return builder().command(command).build();
  }

  public Builder toBuilder() {
    Builder builder = new Builder().launcher(launcher).command(command).retryPolicy(retryPolicy);
    builder.environment.putAll(environment);
    builder.localResources.putAll(localResources);
    builder.secretFiles.putAll(secretFiles);
    builder.serviceData.putAll(serviceData);
    return builder;
  }

  /**
   * Arguments that go before {@link #command}, in which the node replaces each {@code {{NAME}}}
   * with that variable of the container's environment. They start a program whose path only the
   * node knows, as in {@code {{HEDDLE_JAVA}} -cp {{HEDDLE_CLASSPATH}}:app.jar}.
   */
  public List<String> launcher() {
    return launcher;
  }

  /** The program and its arguments, which reach it exactly as they are: no shell reads them. */
  public List<String> command() {
    return command;
  }

  /** Variables to set, exactly as they are. Those that the node sets itself take precedence. */
  public Map<String, String> environment() {
    return environment;
  }

  /** Files to fetch, by their path in the working folder. */
  public Map<String, LocalResource> localResources() {
    return localResources;
  }

  /** Contents to write with mode 600, by their path in the working folder. */
  public Map<String, byte[]> secretFiles() {
    return copy(secretFiles);
  }

  /** The auxiliary services that the container needs, and what to tell each of the application. */
  public Map<String, byte[]> serviceData() {
    return copy(serviceData);
  }

  private static Map<String, byte[]> copy(Map<String, ByteBuffer> contents) {
    Map<String, byte[]> copy = new LinkedHashMap<>();
    contents.forEach((name, content) -> copy.put(name, bytes(content)));
    return copy;
  }

  /** When the node runs the command again, after it has failed. */
  public RetryPolicy retryPolicy() {
    return retryPolicy;
  }

  private static byte[] bytes(ByteBuffer content) {
    byte[] bytes = new byte[content.remaining()];
    content.get(0, bytes);
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LaunchContext that
        && launcher.equals(that.launcher)
        && command.equals(that.command)
        && retryPolicy.equals(that.retryPolicy)
        && environment.equals(that.environment)
        && localResources.equals(that.localResources)
        && serviceData.equals(that.serviceData)
        && secretFiles.equals(that.secretFiles);
  }

  @Override
  public int hashCode() {
    return Objects.hash(launcher, command, environment);
  }

  /** Names the program only, since arguments and variables may hold secrets. */
  @Override
  public String toString() {
    return "LaunchContext[" + (launcher.isEmpty() ? command : launcher).get(0) + "]";
  }

  /** Builds a {@link LaunchContext}, whose accessors describe the fields. */
  public static final class Builder {
    private List<String> launcher = List.of();
    private List<String> command = List.of();
    private RetryPolicy retryPolicy = RetryPolicy.NEVER;
    private final Map<String, String> environment = new LinkedHashMap<>();
    private final Map<String, LocalResource> localResources = new LinkedHashMap<>();
    private final Map<String, ByteBuffer> secretFiles = new LinkedHashMap<>();
    private final Map<String, ByteBuffer> serviceData = new LinkedHashMap<>();

    private Builder() {}

    public Builder launcher(String... arguments) {
      return launcher(List.of(arguments));
    }

    public Builder launcher(List<String> arguments) {
      launcher = arguments(arguments);
      return this;
    }

    public Builder command(String... arguments) {
      return command(List.of(arguments));
    }

    public Builder command(List<String> arguments) {
      command = arguments(arguments);
      return this;
    }

    public Builder retryPolicy(RetryPolicy policy) {
      retryPolicy = Objects.requireNonNull(policy, "policy");
      return this;
    }

    public Builder environment(String name, String value) {
      if (name.isEmpty() || name.indexOf('=') >= 0 || name.indexOf(0) >= 0) {
        throw new IllegalArgumentException(
            Checks.quoted(name) + " cannot name an environment variable");
      }
      Checks.that(
          value.indexOf(0) < 0, "the variable " + Checks.quoted(name) + " holds a NUL character");
      environment.put(name, value);
      return this;
    }

    public Builder environment(Map<String, String> variables) {
      variables.forEach(this::environment);
      return this;
    }

    public Builder localResource(String path, LocalResource resource) {
      localResources.put(insideWorkingFolder(path), Objects.requireNonNull(resource, "resource"));
      return this;
    }

    public Builder secretFile(String path, byte[] content) {
      secretFiles.put(insideWorkingFolder(path), ByteBuffer.wrap(content.clone()));
      return this;
    }

    /** Names a service without which a node refuses the launch. The data may be empty. */
    public Builder serviceData(String service, byte[] data) {
      Checks.atMost("a service's name", service, 255);
      Checks.that(!service.isBlank(), "a service needs a name");
      Checks.that(
          data.length <= 64 << 10,
          "the data for the service " + Checks.quoted(service) + " is over the limit of 64 KiB");
      serviceData.put(service, ByteBuffer.wrap(data.clone()));
      return this;
    }

    public LaunchContext build() {
      List<String> first = launcher.isEmpty() ? command : launcher;
      Checks.that(!first.isEmpty() && !first.get(0).isEmpty(), "a launch context needs a command");
      for (String path : secretFiles.keySet()) {
        Checks.that(
            !localResources.containsKey(path),
            Checks.quoted(path) + " names both a local resource and a secret file");
      }
      return new LaunchContext(this);
    }

    private static List<String> arguments(List<String> arguments) {
      for (String argument : arguments) {
        Checks.that(argument.indexOf(0) < 0, "an argument holds a NUL character");
      }
      return List.copyOf(arguments);
    }

    private static String insideWorkingFolder(String path) {
      Checks.atMost("a file's path", path, 1024);
      for (String part : path.split("/", -1)) {
        if (part.isEmpty() || part.equals(".") || part.equals("..") || part.indexOf(0) >= 0) {
          throw new IllegalArgumentException(
              Checks.quoted(path)
                  + " must be a relative path inside the working folder, without . or ..");
        }
      }
      return path;
    }
  }
}
