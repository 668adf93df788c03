package dev.heddle.config;

import java.math.BigInteger;
import java.net.URI;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/**
 * How a setting's text becomes a value.
 *
 * @param name the type, as the reference page calls it
 * @param parser takes trimmed text; its {@link IllegalArgumentException} finishes a sentence that
 *     starts with that text
 */
record ValueType<T>(String name, Function<String, T> parser) {
  /** Ten years, so that adding a time to a clock's reading cannot overflow. */
  private static final long MAX_MILLIS = 3650L * 24 * 3600 * 1000;

  static ValueType<String> text() {
    return new ValueType<>("text", text -> text);
  }

  static ValueType<Boolean> flag() {
    return new ValueType<>(
        "true or false",
        text ->
            switch (text.toLowerCase(Locale.ROOT)) {
              case "true" -> true;
              case "false" -> false;
              default -> throw new IllegalArgumentException("must be true or false");
            });
  }

  static ValueType<Integer> integer(int least) {
    return new ValueType<>("number", text -> (int) whole(text, least, Integer.MAX_VALUE));
  }

  static ValueType<Long> longInteger(long least) {
    return new ValueType<>("number", text -> whole(text, least, Long.MAX_VALUE));
  }

  /** A positive number, or nothing for -1, which asks for the value to be detected. */
  static ValueType<Optional<Integer>> detectable() {
    return new ValueType<>(
        "number",
        text ->
            text.equals("-1")
                ? Optional.empty()
                : Optional.of((int) whole(text, 1, Integer.MAX_VALUE)));
  }

  static ValueType<Double> decimal(long least, long most) {
    return new ValueType<>(
        "decimal",
        text -> {
          double number =
              text.matches("([0-9]{1,40}\\.?[0-9]{0,40}|\\.[0-9]{1,40})[fFdD]?")
                  ? Double.parseDouble(text)
                  : -1;
          if (number < least || number > most) {
            throw new IllegalArgumentException(
                "must be a number from " + least + " to " + most + ", with no unit or comma");
          }
          return number;
        });
  }

  static ValueType<String> oneOf(String... choices) {
    String name = String.join(", ", choices);
    return new ValueType<>(
        name,
        text -> {
          String choice = text.toLowerCase(Locale.ROOT);
          if (!List.of(choices).contains(choice)) {
            throw new IllegalArgumentException("must be one of " + name);
          }
          return choice;
        });
  }

  /** Hadoop writes {@code index:minor}, of which CUDA takes the index. */
  static ValueType<String> gpuIndex() {
    return new ValueType<>(
        "index",
        text -> {
          if (!text.matches("auto|[0-9]{1,4}(:[0-9]{1,4})?")) {
            throw new IllegalArgumentException("must be auto, or indexes such as 0,1,3");
          }
          return text.replaceFirst(":.*", "");
        });
  }

  /** Comma-separated, with repeats kept. */
  static ValueType<List<String>> words() {
    return new ValueType<>(
        "text, ...",
        text ->
            Arrays.stream(text.split(",")).map(String::strip).filter(w -> !w.isEmpty()).toList());
  }

  static ValueType<Duration> millis(long least) {
    return new ValueType<>(
        "milliseconds", text -> Duration.ofMillis(whole(text, least, MAX_MILLIS)));
  }

  static ValueType<Quantity> quantity() {
    return new ValueType<>("amount", Quantity::parse);
  }

  static ValueType<String> unit() {
    return new ValueType<>("unit", Quantity::parseUnit);
  }

  static ValueType<String> host() {
    return new ValueType<>("host", Address::parseHost);
  }

  static ValueType<Address> address(int defaultPort) {
    return new ValueType<>("host:port", text -> Address.parse(text, defaultPort));
  }

  static ValueType<List<Address>> addresses(int defaultPort) {
    return new ValueType<>(
        "host:port, ...",
        text ->
            Arrays.stream(text.split("[,\\s]+"))
                .filter(word -> !word.isEmpty())
                .map(word -> Address.parse(word, defaultPort))
                .distinct()
                .toList());
  }

  static ValueType<Path> path() {
    return new ValueType<>("path", ValueType::localPath);
  }

  /** Comma-separated. Blank and repeated items are dropped. */
  ValueType<List<T>> list() {
    return new ValueType<>(
        name + ", ...",
        text ->
            Arrays.stream(text.split("[,\n]"))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .map(parser)
                .distinct()
                .toList());
  }

  ValueType<List<T>> nonEmptyList() {
    ValueType<List<T>> list = list();
    return new ValueType<>(
        list.name,
        text -> {
          List<T> items = list.parser.apply(text);
          if (items.isEmpty()) {
            throw new IllegalArgumentException("must name at least one " + name);
          }
          return items;
        });
  }

  /** For a setting with no default. */
  ValueType<Optional<T>> optional() {
    return new ValueType<>(
        name, text -> text.isEmpty() ? Optional.empty() : Optional.of(parser.apply(text)));
  }

  /** Decimal or, as in Hadoop, hexadecimal after {@code 0x}. */
  private static long whole(String text, long least, long most) {
    boolean hex = text.matches("0[xX]\\p{XDigit}{1,40}");
    if (!hex && !text.matches("[-+]?[0-9]{1,40}")) {
      throw new IllegalArgumentException("must be a whole number, with no unit or separator");
    }
    BigInteger number = hex ? new BigInteger(text.substring(2), 16) : new BigInteger(text);
    if (number.compareTo(BigInteger.valueOf(least)) < 0) {
      throw new IllegalArgumentException("must be at least " + least);
    }
    if (number.compareTo(BigInteger.valueOf(most)) > 0) {
      throw new IllegalArgumentException("must be at most " + most);
    }
    return number.longValue();
  }

  private static Path localPath(String text) {
    if (text.matches("(?s)(?!file:)[A-Za-z][A-Za-z0-9+.-]*://.*")) {
      throw new IllegalArgumentException("must be on this machine's file system");
    }
    try {
      return text.startsWith("file:")
          ? Path.of(URI.create(text.replace(" ", "%20")))
          : Path.of(text);
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException("is not a path: " + e.getReason(), e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("must be a path, or a URL such as file:///data", e);
    }
  }
}
