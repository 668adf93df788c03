package dev.heddle.policies.capacity;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.policies.Values;
import dev.heddle.policies.capacity.MappingRule.Action;
import dev.heddle.policies.capacity.MappingRule.Subject;
import dev.heddle.spi.InvalidSettingException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads mapping rules from JSON, given in a key or in a file. */
final class JsonRules {
  private static final String INLINE = "mapping-rule-json";
  private static final String FILE = "mapping-rule-json-file";
  private static final int MAX_BYTES = 16 << 20;
  private static final Set<String> FIELDS =
      Set.of(
          "type",
          "matches",
          "policy",
          "parentQueue",
          "fallbackResult",
          "create",
          "value",
          "customPlacement");

  private final String key;
  private final JsonNode rule;
  private final int number;

  private JsonRules(String key, JsonNode rule, int number) {
    this.key = key;
    this.rule = rule;
    this.number = number;
  }

  static List<MappingRule> read(Keys keys) {
    Source source = keys.source();
    String property = keys.text(INLINE).isEmpty() ? FILE : INLINE;
    if (keys.text(property).isEmpty()) {
      keys.warn(Mappings.FORMAT, "is json, but neither " + INLINE + " nor " + FILE + " is set");
      return List.of();
    }
    List<MappingRule> rules = new ArrayList<>();
    int number = 0;
    for (JsonNode rule : parse(keys, property)) {
      JsonRules reader = new JsonRules(keys.key(property), rule, ++number);
      rules.addAll(source.attempt(() -> List.of(reader.rule()), List.of()));
      for (Map.Entry<String, JsonNode> field : rule.properties()) {
        if (!FIELDS.contains(field.getKey())) {
          keys.warn(
              property, "rule " + number + "'s " + Values.quote(field.getKey()) + " has no effect");
        }
      }
    }
    return rules;
  }

  private static Iterable<JsonNode> parse(Keys keys, String property) {
    String text = keys.text(property);
    try {
      JsonNode document;
      if (property.equals(INLINE)) {
        document = new ObjectMapper().readTree(text);
      } else {
        Optional<Path> file = keys.source().settings.file(text).filter(Files::isRegularFile);
        if (file.isEmpty() || Files.size(file.get()) > MAX_BYTES) {
          keys.refuse(
              property, Values.quote(text) + " must be a file of at most 16 MiB that exists");
          return List.of();
        }
        document = new ObjectMapper().readTree(Files.readAllBytes(file.get()));
      }
      if (document.path("rules").isArray()) {
        return document.path("rules");
      }
      keys.refuse(property, "the JSON must be an object with a list named \"rules\"");
    } catch (JsonProcessingException e) {
      String where = e.getLocation() == null ? "" : " at its line " + e.getLocation().getLineNr();
      keys.refuse(property, "cannot read the JSON" + where + ": " + e.getOriginalMessage());
    } catch (IOException e) {
      keys.refuse(property, "cannot read " + Values.quote(text) + ": " + e.getMessage());
    }
    return List.of();
  }

  private MappingRule rule() {
    Subject subject =
        switch (required("type")) {
          case "user" -> Subject.USER;
          case "group" -> Subject.GROUP;
          case "application" -> Subject.APPLICATION;
          default -> throw wrong("type", "user, group or application");
        };
    Action otherwise =
        switch (rule.path("fallbackResult").asText("skip")) {
          case "skip" -> Action.SKIP;
          case "reject" -> Action.REJECT;
          case "placeDefault" -> Action.PLACE_DEFAULT;
          default -> throw wrong("fallbackResult", "skip, reject or placeDefault");
        };
    String policy = required("policy");
    String parent = rule.path("parentQueue").asText("");
    String below = parent.isEmpty() ? "" : parent + ".";
    String target =
        switch (policy) {
          case "reject" -> "";
          case "defaultQueue" -> "%default";
          case "setDefaultQueue" -> required("value");
          case "specified" -> "%specified";
          case "custom" -> required("customPlacement");
          case "user" -> below + "%user";
          case "primaryGroup" -> below + "%primary_group";
          case "secondaryGroup" -> below + "%secondary_group";
          case "primaryGroupUser" -> below + "%primary_group.%user";
          case "secondaryGroupUser" -> below + "%secondary_group.%user";
          case "applicationName" -> below + "%application";
          default ->
              throw wrong("policy", "one such as specified, user, primaryGroup, custom or reject");
        };
    Action action =
        switch (policy) {
          case "reject" -> Action.REJECT;
          case "setDefaultQueue" -> Action.SET_DEFAULT;
          default -> Action.PLACE;
        };
    boolean create =
        switch (rule.path("create").asText("true").toLowerCase(Locale.ROOT)) {
          case "true" -> true;
          case "false" -> false;
          default -> throw wrong("create", "true or false");
        };
    return new MappingRule(key, subject, required("matches"), action, target, create, otherwise);
  }

  private String required(String field) {
    String text = rule.path(field).asText("");
    if (text.isEmpty()) {
      throw new InvalidSettingException(key, "rule " + number + " needs \"" + field + "\"");
    }
    return text;
  }

  private InvalidSettingException wrong(String field, String choices) {
    return new InvalidSettingException(
        key,
        "rule "
            + number
            + "'s "
            + field
            + " is "
            + Values.quote(rule.path(field).asText())
            + ", and must be "
            + choices);
  }
}
