package dev.heddle.resourcemanager;

import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Reply;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.List;
import java.util.function.Function;

/**
 * One of YARN's lists, such as {@code {"apps": {"app": […]}}}, written in pieces as the client
 * takes them. Built whole, a long one would outlive the collector's young generation, and lengthen
 * the pauses in which the scheduler stands still.
 */
@SuppressWarnings("JdkObsolete") // It is what SequenceInputStream takes.
final class JsonList<T> implements Enumeration<InputStream> {
  private static final int ITEMS_PER_PIECE = 64;

  /** A piece is written as {@code {"":[…]}}, and stripped of this much at its start. */
  private static final int WRAPPING = "{\"\":[".length();

  private final List<T> items;
  private final Function<T, JsonObject> writer;
  private int next;

  private JsonList(List<T> items, Function<T, JsonObject> writer) {
    this.items = items;
    this.writer = writer;
  }

  /** The outer name is the inner one's plural. */
  static <T> Reply reply(String name, List<T> items, Function<T, JsonObject> writer) {
    InputStream start = text("{\"" + name + "s\":{\"" + name + "\":[");
    InputStream middle = new SequenceInputStream(new JsonList<>(items, writer));
    return Reply.of(
        "application/json",
        new SequenceInputStream(start, new SequenceInputStream(middle, text("]}}"))));
  }

  @Override
  public boolean hasMoreElements() {
    return next < items.size();
  }

  @Override
  public InputStream nextElement() {
    int first = next;
    next = Math.min(items.size(), first + ITEMS_PER_PIECE);
    byte[] json =
        Json.bytes(JsonObject.of("", items.subList(first, next).stream().map(writer).toList()));
    // The bracket's place takes the comma that follows the last piece.
    json[WRAPPING - 1] = ',';
    int from = first == 0 ? WRAPPING : WRAPPING - 1;
    return new ByteArrayInputStream(json, from, json.length - "]}".length() - from);
  }

  private static InputStream text(String text) {
    return new ByteArrayInputStream(text.getBytes(StandardCharsets.UTF_8));
  }
}
