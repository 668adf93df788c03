package dev.heddle.policies;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Caller;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;

/** Hadoop's access list: users, a space, then groups, each with commas between; or {@code *}. */
public record AccessList(Set<String> users, Set<String> groups) {
  public static final AccessList EVERYONE = parse("*");
  public static final AccessList NOBODY = parse(" ");

  /** Takes the text untrimmed: after a leading space come groups. */
  public static AccessList parse(String text) {
    // A value on a line of its own is indented, and does not mean to start with groups.
    String[] parts = text.replaceFirst("^\\s*\\n\\s*", "").split(" ", 2);
    return new AccessList(names(parts[0]), parts.length > 1 ? names(parts[1]) : Set.of());
  }

  /** Whether queues' lists are to be checked at all. */
  public static boolean areEnforced(PluginSettings settings) {
    return Values.flag(settings, "yarn.acl.enable", false);
  }

  public boolean allows(Caller caller) {
    return users.contains("*")
        || groups.contains("*")
        || users.contains(caller.user())
        || (!groups.isEmpty() && caller.groups().stream().anyMatch(groups::contains));
  }

  private static Set<String> names(String list) {
    return Arrays.stream(list.split("[,\n]"))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toUnmodifiableSet());
  }
}
