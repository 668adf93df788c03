package dev.heddle.policies.fair;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * An element of an allocation file, and where it starts.
 *
 * @param rawText untrimmed, because a space at either end of an ACL has meaning
 */
record Element(
    String tag,
    Map<String, String> attributes,
    String rawText,
    List<Element> children,
    Path file,
    int line) {

  String text() {
    return strip(rawText);
  }

  /** The attribute's trimmed value; empty if it is absent. */
  String attribute(String name) {
    return strip(attributes.getOrDefault(name, ""));
  }

  /** Also strips the no-break spaces that text pasted from a web page brings. */
  static String strip(String text) {
    return text.replace('\u00a0', ' ').replace('\u202f', ' ').replace('\u2007', ' ').strip();
  }
}
