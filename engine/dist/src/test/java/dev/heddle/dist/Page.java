package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A page of the manual, named from the top of the checkout. */
record Page(String name) {
  private static final Pattern HEADING_OR_BLOCK =
      Pattern.compile(
          "^#+ (?<heading>[^\\n]+)$"
              + "|^(?<unrun><!-- not run: [^\\n]+ -->\\n)? *```(?<language>\\w*)\\n(?<code>.*?)^ *```$",
          Pattern.MULTILINE | Pattern.DOTALL);

  /** A fenced block, and the heading above it. */
  record Block(String heading, String language, String code) {}

  static List<Page> all() throws IOException {
    try (Stream<Path> docs = Files.list(Release.ROOT.resolve("docs"))) {
      return Stream.concat(
              Stream.of("README.md", "CONTRIBUTING.md"),
              docs.map(file -> "docs/" + file.getFileName()).sorted())
          .filter(name -> name.endsWith(".md"))
          .map(Page::new)
          .toList();
    }
  }

  static Page doc(String name) {
    return new Page("docs/" + name + ".md");
  }

  Path file() {
    return Release.ROOT.resolve(name);
  }

  String text() {
    try {
      return Files.readString(file());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> headings() {
    List<String> headings = new ArrayList<>();
    for (Matcher found = HEADING_OR_BLOCK.matcher(text()); found.find(); ) {
      if (found.group("heading") != null) {
        headings.add(found.group("heading"));
      }
    }
    return headings;
  }

  /** Leaves out those that are marked as not run. */
  List<Block> blocks(String language) {
    List<Block> blocks = new ArrayList<>();
    String heading = "";
    for (Matcher found = HEADING_OR_BLOCK.matcher(text()); found.find(); ) {
      if (found.group("heading") != null) {
        heading = found.group("heading");
      } else if (found.group("language").equals(language) && found.group("unrun") == null) {
        blocks.add(new Block(heading, language, found.group("code")));
      }
    }
    return blocks;
  }

  /** Its commands, as one script. */
  String commands() {
    return join(blocks("sh"));
  }

  String commandsUnder(String heading) {
    return join(blocks("sh").stream().filter(block -> block.heading().equals(heading)).toList());
  }

  private String join(List<Block> blocks) {
    assertThat(blocks).as("the commands of %s", name).isNotEmpty();
    return String.join("", blocks.stream().map(Block::code).toList());
  }
}
