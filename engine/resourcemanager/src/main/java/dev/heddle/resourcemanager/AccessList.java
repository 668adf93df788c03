package dev.heddle.resourcemanager;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Hadoop's access list: users, a space, then groups, each with commas between; or {@code *}. */
record AccessList(Set<String> users, Set<String> groups) {
  /** Takes the text untrimmed: after a leading space come groups. */
  static AccessList parse(String text) {
    if (text.isEmpty()) {
      // As most applications' are, and a list of them asks about each.
      return new AccessList(Set.of(), Set.of());
    }
    String line = text.contains("\n") ? text.strip() : text;
    int space = line.indexOf(' ');
    return space < 0
        ? new AccessList(names(line), Set.of())
        : new AccessList(names(line.substring(0, space)), names(line.substring(space)));
  }

  boolean lists(User caller) {
    return users.contains("*")
        || groups.contains("*")
        || users.contains(caller.user())
        || !Collections.disjoint(groups, caller.groups());
  }

  private static Set<String> names(String list) {
    Set<String> names = new HashSet<>(List.of(list.strip().split("\\s*[,\n]\\s*", -1)));
    names.remove("");
    return names;
  }
}
