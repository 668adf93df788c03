package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.nio.file.Path;
import java.util.List;

/** Tells the operator what is wrong, odd or without effect in an allocation file. */
final class Report {
  private static final int MAX_REMARKS = 1_000;

  private final PluginSettings settings;
  private int remarks;

  Report(PluginSettings settings) {
    this.settings = settings;
  }

  InvalidSettingException error(Element element, String problem) {
    return error(element.file(), element.line(), problem);
  }

  InvalidSettingException error(Path file, int line, String problem) {
    return new InvalidSettingException(file, line, problem);
  }

  void warn(Element element, String problem) {
    warn(element.file(), element.line(), problem);
  }

  void warn(Path file, int line, String problem) {
    if (hasRoom(file, line)) {
      settings.warn(file, line, problem);
    }
  }

  void ignore(Element element) {
    ignore(element, "<" + element.tag() + ">");
  }

  void ignoreAttributesBut(Element element, String... honoured) {
    element.attributes().keySet().stream()
        .filter(name -> !List.of(honoured).contains(name) && !name.startsWith("xml"))
        .sorted()
        .forEach(name -> ignore(element, "the attribute " + name + " of <" + element.tag() + ">"));
  }

  /** Hadoop takes any word but {@code true} for false, which is worth a warning. */
  boolean flag(Element element, String name, String text) {
    boolean value = text.equalsIgnoreCase("true");
    if (!value && !text.equalsIgnoreCase("false")) {
      warn(element, name + " is " + Values.quote(text) + ", which counts as false");
    }
    return value;
  }

  private void ignore(Element element, String what) {
    if (hasRoom(element.file(), element.line())) {
      settings.ignore(element.file(), element.line(), what);
    }
  }

  private boolean hasRoom(Path file, int line) {
    if (++remarks == MAX_REMARKS + 1) {
      settings.warn(file, line, "remarks after the first " + MAX_REMARKS + " are left out");
    }
    return remarks <= MAX_REMARKS;
  }
}
