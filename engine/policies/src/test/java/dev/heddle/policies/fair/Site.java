package dev.heddle.policies.fair;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Policy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A configuration folder, and what the policy says about it. */
final class Site implements PluginSettings {
  final List<String> warnings = new ArrayList<>();
  final List<String> ignored = new ArrayList<>();

  private final Path folder;
  private final Map<String, String> keys = new HashMap<>();
  private final List<Resource> resources = new ArrayList<>(PluginSettings.super.resources());

  Site(Path folder) {
    this.folder = folder;
  }

  /** A key with no dot at its start is one of {@code yarn.scheduler.fair}'s. */
  Site set(String key, String value) {
    keys.put(key.startsWith(".") ? key.substring(1) : FairProvider.PREFIX + key, value);
    return this;
  }

  Site withGpus() {
    resources.add(new Resource("yarn.io/gpu", "", 0, Long.MAX_VALUE));
    return this;
  }

  Site write(String name, byte[] content) {
    try {
      Files.write(folder.resolve(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  Site write(String name, String content) {
    return write(name, content.getBytes(StandardCharsets.UTF_8));
  }

  /** The body starts on line 1. */
  Site allocations(String body) {
    return write("fair-scheduler.xml", "<allocations>" + body + "</allocations>");
  }

  Policy policy() {
    Policy policy = new FairProvider().create(this);
    policy.queues();
    return policy;
  }

  Policy policy(String body) {
    return allocations(body).policy();
  }

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(keys.get(key));
  }

  @Override
  public List<Resource> resources() {
    return resources;
  }

  @Override
  public Optional<Path> file(String name) {
    return Optional.of(folder.resolve(name)).filter(Files::exists);
  }

  @Override
  public void warn(String key, String problem) {
    warnings.add(key + ": " + problem);
  }

  @Override
  public void warn(Path file, int line, String problem) {
    warnings.add(line + ": " + problem);
  }

  @Override
  public void ignore(Path file, int line, String name) {
    ignored.add(line + ": " + name);
  }
}
