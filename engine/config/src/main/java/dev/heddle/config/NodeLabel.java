package dev.heddle.config;

import java.util.Locale;

/** A label of the cluster. An exclusive one's nodes serve only those who ask for it. */
public record NodeLabel(String name, boolean exclusive) {
  /** In the form of Hadoop's {@code rmadmin -addToClusterNodeLabels}. */
  static NodeLabel parse(String text) {
    int open = text.indexOf('(');
    if (open < 0) {
      return new NodeLabel(parseName(text), true);
    }
    String option = text.substring(open).replaceAll("\\s", "").toLowerCase(Locale.ROOT);
    if (!option.equals("(exclusive=true)") && !option.equals("(exclusive=false)")) {
      throw new IllegalArgumentException("must look like gpu, ssd(exclusive=false)");
    }
    return new NodeLabel(parseName(text.substring(0, open).strip()), option.contains("true"));
  }

  static String parseName(String text) {
    if (!text.matches("[0-9a-zA-Z][0-9a-zA-Z_.-]{0,254}")) {
      throw new IllegalArgumentException(
          "is wrong: a label is one word of up to 255 letters, digits, dots, dashes and underscores");
    }
    return text;
  }
}
