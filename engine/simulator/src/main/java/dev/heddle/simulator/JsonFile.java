package dev.heddle.simulator;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** JSON objects one after another, as Hadoop's tools write them, or in an array. */
final class JsonFile {
  private static final int MAX_DEPTH = 64;
  private static final Pattern START = Pattern.compile("\\s*+(```\\w*+\\s*+)?([{\\[]|/[/*])");
  private static final Pattern FENCE = Pattern.compile("(?m)^```\\w*+");
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
          .build();

  private final Path file;
  private final JsonParser parser;
  private @Nullable JsonRecord ahead;

  JsonFile(Path file, String text) {
    this.file = file;
    try {
      parser = FACTORY.createParser(FENCE.matcher(text).replaceAll(""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ahead = read();
  }

  static boolean isJson(String text) {
    return START.matcher(text).lookingAt();
  }

  Path file() {
    return file;
  }

  /** Looks at the first object, which {@link #forEach} will still give. */
  JsonRecord first() {
    if (ahead == null) {
      throw new ReplayException(file + " holds no JSON object");
    }
    return ahead;
  }

  /** Holds one object at a time, for Rumen's are large. */
  void forEach(Consumer<JsonRecord> action) {
    for (; ahead != null; ahead = read()) {
      action.accept(ahead);
    }
  }

  private @Nullable JsonRecord read() {
    try {
      JsonToken token = parser.nextToken();
      while (token == JsonToken.START_ARRAY || token == JsonToken.END_ARRAY) {
        token = parser.nextToken();
      }
      if (token != null && token != JsonToken.START_OBJECT) {
        throw new ReplayException(file + ":" + line() + ": expected a JSON object");
      }
      return token == null ? null : object();
    } catch (JsonProcessingException e) {
      String problem = e.getOriginalMessage();
      boolean cut = e instanceof JsonEOFException || problem.contains("end-of-input");
      throw new ReplayException(
          file
              + ":"
              + parser.currentLocation().getLineNr()
              + (cut
                  ? ": the file ends in the middle of its JSON"
                  : ": malformed JSON: "
                      + problem.replaceFirst(
                          "(?s)[:,]? \\(?(from `|for \\w+ start|enable `).*", "")),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private JsonRecord object() throws IOException {
    int start = line();
    Map<String, JsonRecord.Field> fields = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        fields.put(name, new JsonRecord.Field(line(), value()));
      }
    }
    return new JsonRecord(file, start, fields);
  }

  /** A record, a list, or a scalar's text. */
  private Object value() throws IOException {
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      return object();
    }
    if (parser.currentToken() != JsonToken.START_ARRAY) {
      return parser.getText();
    }
    List<Object> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(value());
    }
    return items;
  }

  private int line() {
    return parser.currentTokenLocation().getLineNr();
  }
}
