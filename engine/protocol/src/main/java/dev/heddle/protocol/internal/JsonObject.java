package dev.heddle.protocol.internal;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object. Its getters throw {@link IllegalArgumentException} with the field's name. Like
 * YARN's REST API, they take a number or boolean in quotes, and a lone value for a list of one.
 */
public final class JsonObject {
  private final Map<String, Object> fields = new LinkedHashMap<>();

  public static JsonObject of(String name, @Nullable Object value) {
    return new JsonObject().put(name, value);
  }

  /**
   * Sets a field; null leaves it out. Bytes are written in Base64, and anything but a number,
   * boolean, object or list as its {@code toString}.
   */
  public JsonObject put(String name, @Nullable Object value) {
    if (value == null) {
      fields.remove(name);
    } else {
      fields.put(name, value);
    }
    return this;
  }

  public Map<String, Object> fields() {
    return Collections.unmodifiableMap(fields);
  }

  Set<Map.Entry<String, Object>> entries() {
    return fields.entrySet();
  }

  public boolean has(String name) {
    return fields.containsKey(name);
  }

  public String string(String name) {
    return text(name, required(name));
  }

  public String string(String name, String absent) {
    return has(name) ? string(name) : absent;
  }

  public long longValue(String name) {
    try {
      return Long.parseLong(string(name).strip());
    } catch (NumberFormatException e) {
      throw wrong(name, "a whole number");
    }
  }

  public long longValue(String name, long absent) {
    return has(name) ? longValue(name) : absent;
  }

  public int intValue(String name, int absent) {
    long value = longValue(name, absent);
    if (value != (int) value) {
      throw wrong(name, "a whole number of at most " + Integer.MAX_VALUE);
    }
    return (int) value;
  }

  public double doubleValue(String name, double absent) {
    try {
      return has(name) ? Double.parseDouble(string(name)) : absent;
    } catch (NumberFormatException e) {
      throw wrong(name, "a number");
    }
  }

  public boolean bool(String name, boolean absent) {
    String value = string(name, String.valueOf(absent)).strip();
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw wrong(name, "true or false");
    }
    return value.equalsIgnoreCase("true");
  }

  public byte[] bytes(String name) {
    if (required(name) instanceof byte[] bytes) {
      return bytes;
    }
    try {
      return Base64.getDecoder().decode(string(name));
    } catch (IllegalArgumentException e) {
      throw wrong(name, "Base64 text");
    }
  }

  public <E extends Enum<E>> E constant(String name, Class<E> type) {
    String value = string(name).strip();
    for (E constant : type.getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(value)) {
        return constant;
      }
    }
    throw wrong(name, "one of " + List.of(type.getEnumConstants()));
  }

  /** The field's text as read by {@code parser}, or null when it is absent or empty. */
  public <T> @Nullable T parsed(String name, Function<String, T> parser) {
    String value = string(name, "");
    return value.isEmpty() ? null : parser.apply(value);
  }

  public JsonObject object(String name) {
    return asObject(name, required(name));
  }

  public JsonObject objectOrEmpty(String name) {
    return has(name) ? object(name) : new JsonObject();
  }

  /** A list of objects, each as read by {@code reader}; empty when the field is absent. */
  public <T> List<T> objects(String name, Function<JsonObject, T> reader) {
    List<T> objects = new ArrayList<>();
    for (Object item : items(name)) {
      objects.add(reader.apply(asObject(name, item)));
    }
    return objects;
  }

  public List<JsonObject> objects(String name) {
    return objects(name, object -> object);
  }

  /** A list of texts; empty when the field is absent. */
  public List<String> strings(String name) {
    List<String> strings = new ArrayList<>();
    for (Object item : items(name)) {
      strings.add(text(name, item));
    }
    return strings;
  }

  @Override
  public String toString() {
    return new String(Json.bytes(this), StandardCharsets.UTF_8);
  }

  private Iterable<?> items(String name) {
    Object value = fields.getOrDefault(name, List.of());
    return value instanceof Iterable<?> items ? items : List.of(value);
  }

  private Object required(String name) {
    Object value = fields.get(name);
    if (value == null) {
      throw new IllegalArgumentException("the field '" + name + "' is missing");
    }
    return value;
  }

  private static JsonObject asObject(String name, @Nullable Object value) {
    if (value instanceof JsonObject object) {
      return object;
    }
    throw wrong(name, "an object");
  }

  private static String text(String name, @Nullable Object value) {
    if (value == null || value instanceof JsonObject || value instanceof Iterable) {
      throw wrong(name, "a plain value");
    }
    return value.toString();
  }

  private static IllegalArgumentException wrong(String name, String expected) {
    return new IllegalArgumentException("the field '" + name + "' must be " + expected);
  }
}
