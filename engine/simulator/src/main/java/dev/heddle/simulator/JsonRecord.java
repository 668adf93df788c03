package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** A JSON object that knows its lines. A number may be in quotes, and null counts as absent. */
final class JsonRecord {
  private static final Pattern NUMBER =
      Pattern.compile("-?[0-9]++(\\.[0-9]++)?([Ee][-+]?[0-9]++)?");

  record Field(int line, Object value) {}

  private final Path file;
  private final int line;
  private final Map<String, Field> fields;
  private final Set<String> read = new HashSet<>();

  JsonRecord(Path file, int line, Map<String, Field> fields) {
    this.file = file;
    this.line = line;
    this.fields = fields;
  }

  boolean has(String key) {
    return fields.containsKey(key);
  }

  /** The first of a key's spellings that is there, or else the first. */
  String spelling(String key, String other) {
    return has(key) || !has(other) ? key : other;
  }

  /** Empty if absent. */
  String text(String key) {
    if (!has(key)) {
      return "";
    }
    if (value(key) instanceof String text) {
      return text.strip();
    }
    throw error(key, "must be a single value");
  }

  double number(String key, long least, long most) {
    if (!has(key)) {
      throw error(key + " is missing");
    }
    String text = text(key);
    double number = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    if (Double.isNaN(number) || number < (double) least || number > (double) most) {
      throw error(
          key,
          Words.format("%s must be a number from %,d to %,d", Printable.quote(text), least, most));
    }
    return number;
  }

  long whole(String key, long least, long most) {
    double number = number(key, least, most);
    if (number != Math.rint(number)) {
      throw error(key, Printable.quote(text(key)) + " must be a whole number");
    }
    return (long) number;
  }

  long whole(String key, long least, long most, long otherwise) {
    return has(key) ? whole(key, least, most) : otherwise;
  }

  long millis(String key) {
    return Math.round(number(key, 0, Trace.MAX_SECONDS * 1000));
  }

  /** One with no keys if absent. */
  JsonRecord record(String key) {
    if (!has(key)) {
      return new JsonRecord(file, line, Map.of());
    }
    if (value(key) instanceof JsonRecord record) {
      return record;
    }
    throw error(key, "must be an object");
  }

  /** Empty if absent. */
  List<JsonRecord> records(String key) {
    List<JsonRecord> records = new ArrayList<>();
    if (!has(key)) {
      return records;
    }
    if (!(value(key) instanceof List<?> items)) {
      throw error(key, "must be a list of objects");
    }
    for (Object item : items) {
      if (!(item instanceof JsonRecord record)) {
        throw error(key, "must be a list of objects");
      }
      records.add(record);
    }
    return records;
  }

  /** The keys that nothing has asked for so far. */
  List<String> unread() {
    return fields.keySet().stream().filter(key -> !read.contains(key)).toList();
  }

  static void noteUnread(Set<String> keys, String file, List<String> notes) {
    if (!keys.isEmpty()) {
      List<String> named = keys.stream().sorted().limit(20).toList();
      notes.add(
          "Keys of the "
              + file
              + " that have no effect: "
              + String.join(", ", named)
              + (named.size() < keys.size() ? " and more." : "."));
    }
  }

  ReplayException error(String problem) {
    return new ReplayException(file + ":" + line + ": " + problem);
  }

  ReplayException error(String key, String problem) {
    Field field = fields.get(key);
    return new ReplayException(
        file + ":" + (field == null ? line : field.line) + ": " + key + " " + problem);
  }

  private Object value(String key) {
    read.add(key);
    return Objects.requireNonNull(fields.get(key)).value;
  }
}
