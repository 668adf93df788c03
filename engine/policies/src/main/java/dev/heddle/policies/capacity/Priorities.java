package dev.heddle.policies.capacity;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Values;
import dev.heddle.spi.policy.Caller;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The priorities that applications get in one leaf. */
final class Priorities {
  static final String HIGHEST = "yarn.cluster.max-application-priority";
  private static final String DEFAULT = "default-application-priority";
  private static final String GRANTS = "acl_application_max_priority";
  private static final Pattern GRANT = Pattern.compile("\\[([^\\[\\]]*+)]");

  /** Such as {@code [user=ann group=ops max_priority=5 default_priority=2]}. */
  private record Grant(AccessList holders, int highest, int usual) {}

  private final int highest;
  private final int usual;
  private final List<Grant> grants = new ArrayList<>();

  Priorities(Keys keys, int highest) {
    this.highest = highest;
    usual = (int) keys.number(DEFAULT, Integer.MIN_VALUE, Integer.MAX_VALUE, 0).value();
    if (usual > highest) {
      keys.warn(DEFAULT, usual + " is lowered to " + highest + ", the value of " + HIGHEST);
    }
    for (Matcher grant = GRANT.matcher(keys.text(GRANTS)); grant.find(); ) {
      Map<String, String> fields = new HashMap<>();
      for (String field : grant.group(1).strip().split("\\s+", -1)) {
        String[] pair = field.split("=", 2);
        fields.put(pair[0].toLowerCase(Locale.ROOT), pair.length > 1 ? pair[1] : "");
      }
      grants.add(
          new Grant(
              AccessList.parse(
                  fields.getOrDefault("user", "") + " " + fields.getOrDefault("group", "")),
              number(keys, fields.getOrDefault("max_priority", "0")),
              number(keys, fields.getOrDefault("default_priority", "0"))));
    }
    grants.sort(Comparator.comparingInt(Grant::highest).reversed());
  }

  private static int number(Keys keys, String text) {
    return keys.source()
        .attempt(() -> (int) Values.number(keys.key(GRANTS), text, 0, Integer.MAX_VALUE), 0);
  }

  /** A request for 0 is one that names no priority. */
  int of(Caller caller, int requested, boolean checksAccess) {
    Grant grant = new Grant(AccessList.EVERYONE, highest, usual);
    if (checksAccess && !grants.isEmpty()) {
      grant =
          grants.stream()
              .filter(candidate -> candidate.holders.allows(caller))
              .findFirst()
              .orElse(new Grant(AccessList.EVERYONE, 0, 0));
    }
    return Math.min(requested == 0 ? grant.usual : requested, Math.min(grant.highest, highest));
  }
}
