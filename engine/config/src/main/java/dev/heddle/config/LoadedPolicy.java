package dev.heddle.config;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * The scheduling policy that a configuration selects.
 *
 * @param resources as {@link ResourceType#all}, with this policy's default increments
 * @param warnings about other plugins, which could not be loaded
 */
public record LoadedPolicy(
    String name, Policy policy, List<ResourceType> resources, List<String> warnings) {

  /** Finds and creates the policy. Call this before {@link Config#warnings}. */
  public static LoadedPolicy from(Config config) {
    String wanted = config.get(SchedulerSettings.POLICY);
    return load(wanted, config, problem -> config.invalid(SchedulerSettings.POLICY.key(), problem));
  }

  /** Finds and creates this policy, whichever one the configuration selects. */
  public static LoadedPolicy named(String name, Config config) {
    return load(name, config, ConfigException::new);
  }

  private static LoadedPolicy load(
      String wanted, Config config, Function<String, ConfigException> badName) {
    Plugins<PolicyProvider> plugins = Plugins.find(PolicyProvider.class, config);
    List<String> problems = new ArrayList<>(plugins.problems());
    Set<String> present = new TreeSet<>();
    List<Plugins.Found<PolicyProvider>> matches = new ArrayList<>();
    for (Plugins.Found<PolicyProvider> found : plugins.found()) {
      try {
        PolicyProvider provider = found.plugin();
        present.add(provider.name());
        if (provider.name().equals(wanted) || provider.aliases().contains(wanted)) {
          matches.add(found);
        }
      } catch (RuntimeException | LinkageError e) {
        problems.add("a policy from " + found.source() + " cannot give its name: " + e);
      }
    }
    if (matches.isEmpty()) {
      problems.add(
          0,
          "no policy is named "
              + Printable.quote(wanted)
              + "; those present are "
              + String.join(", ", present));
      throw badName.apply(String.join("; ", problems));
    }
    if (matches.size() > 1) {
      throw badName.apply(
          Printable.quote(wanted)
              + " names a policy in both "
              + matches.get(0).source()
              + " and "
              + matches.get(1).source()
              + ": remove one");
    }
    PolicyProvider provider = matches.get(0).plugin();
    try {
      Policy policy = provider.create(config.forPlugins());
      config.notePolicyLoaded();
      return new LoadedPolicy(
          provider.name(),
          policy,
          ResourceType.all(config, provider::defaultIncrement),
          problems.stream().map(Printable::line).toList());
    } catch (InvalidSettingException e) {
      throw config.located(e);
    } catch (ConfigException e) {
      throw e;
    } catch (RuntimeException | LinkageError e) {
      throw new ConfigException(
          "the policy "
              + provider.name()
              + " from "
              + matches.get(0).source()
              + " failed to start: "
              + e,
          e);
    }
  }
}
