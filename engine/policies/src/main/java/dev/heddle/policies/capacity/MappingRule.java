package dev.heddle.policies.capacity;

import dev.heddle.policies.Values;
import dev.heddle.spi.policy.Submission;
import java.util.ArrayList;
import java.util.List;

/**
 * One rule for placing submissions, from either of Hadoop's two notations.
 *
 * @param matches the user, group or application's name; {@code *} for all
 * @param target a path, in which a whole name may be a variable such as {@code %user}
 * @param otherwise what to do if the target is not, and cannot become, a leaf
 */
record MappingRule(
    String key,
    Subject subject,
    String matches,
    Action action,
    String target,
    boolean create,
    Action otherwise) {
  enum Subject {
    USER,
    GROUP,
    APPLICATION
  }

  enum Action {
    PLACE,
    PLACE_DEFAULT,
    SET_DEFAULT,
    REJECT,
    SKIP
  }

  /** Reads {@code u:ann:research,g:ops:%user}, and then the rules for applications' names. */
  static List<MappingRule> legacy(Keys keys) {
    List<MappingRule> rules = new ArrayList<>();
    String property = "queue-mappings";
    for (String item : keys.list(property)) {
      String[] parts = item.split("\\s*:\\s*", -1);
      if (parts.length != 3 || !parts[0].matches("[ug]") || List.of(parts).contains("")) {
        keys.refuse(
            property, Values.quote(item) + " must be u:<user>:<queue> or g:<group>:<queue>");
      } else {
        Subject subject = parts[0].equals("u") ? Subject.USER : Subject.GROUP;
        rules.add(legacy(keys.key(property), subject, parts[1], parts[2]));
      }
    }
    Keys placement = new Keys(keys.source(), List.of("yarn.scheduler.queue-placement-rules."));
    property = "app-name";
    for (String item : placement.list(property)) {
      String[] parts = item.split("\\s*:\\s*", -1);
      if (parts.length != 2 || List.of(parts).contains("")) {
        placement.refuse(property, Values.quote(item) + " must be <application name>:<queue>");
      } else {
        rules.add(legacy(placement.key(property), Subject.APPLICATION, parts[0], parts[1]));
      }
    }
    return rules;
  }

  private static MappingRule legacy(String key, Subject subject, String matches, String target) {
    boolean all = matches.equals("%user") || matches.equals("%application");
    return new MappingRule(
        key, subject, all ? "*" : matches, Action.PLACE, target, true, Action.PLACE_DEFAULT);
  }

  boolean appliesTo(Submission submission) {
    return matches.equals("*")
        || switch (subject) {
          case USER -> submission.user().equals(matches);
          case GROUP -> submission.groups().contains(matches);
          case APPLICATION -> submission.name().equals(matches);
        };
  }
}
