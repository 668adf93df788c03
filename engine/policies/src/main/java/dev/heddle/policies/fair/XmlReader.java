package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UnsupportedEncodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;

/** Reads an allocation file and the local files that it includes. Fetches nothing else. */
final class XmlReader {
  static final int MAX_BYTES = 32 << 20;
  static final int MAX_FILES = 1_000;
  static final int MAX_NESTING = 100;
  static final int MAX_ELEMENTS = 1_000_000;

  private final Report report;
  private final Deque<Path> reading = new ArrayDeque<>();
  private int bytes;
  private int files;
  private int elements;

  private XmlReader(Report report) {
    this.report = report;
  }

  static Element read(Path file, Report report) {
    return new XmlReader(report).parse(file, 0);
  }

  /** The path that a name or a {@code file:} address gives; nothing for any other address. */
  static Optional<Path> localPath(String name) {
    String path = name.replaceFirst("(?i)^file:(//(localhost)?(?=/))?", "");
    try {
      return path.matches("(?s)(\\w[\\w+.-]+:/|//).*")
          ? Optional.empty()
          : Optional.of(Path.of(path));
    } catch (InvalidPathException e) {
      return Optional.empty();
    }
  }

  private Element parse(Path file, int nesting) {
    Builder builder = new Builder(file, nesting);
    try {
      reading.push(file.toRealPath());
      SAXParser parser = parser();
      parser.setProperty("http://xml.org/sax/properties/declaration-handler", builder);
      parser.parse(builder.skipLeadingBlanks(content(file)), builder);
      reading.pop();
      return builder.top.get(0);
    } catch (SAXParseException e) {
      String problem = String.valueOf(e.getMessage());
      if (problem.contains("UTF-8")) {
        problem += " Save the file as UTF-8, or name its encoding in <?xml ... encoding=\"...\"?>.";
      }
      throw report.error(file, builder.skippedLines + Math.max(1, e.getLineNumber()), problem);
    } catch (UnsupportedEncodingException e) {
      throw report.error(file, 1, "Java knows no encoding named " + e.getMessage());
    } catch (AccessDeniedException e) {
      throw report.error(file, 1, "permission to read it is denied");
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw report.error(file, 1, "cannot be read: " + e.getMessage());
    }
  }

  private byte[] content(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(MAX_BYTES - bytes + 1);
      bytes += content.length;
      if (bytes > MAX_BYTES || ++files > MAX_FILES) {
        throw report.error(
            file,
            1,
            "the limit is %d MiB in %d files, includes counted"
                .formatted(MAX_BYTES >> 20, MAX_FILES));
      }
      if (content.length == 0) {
        throw report.error(file, 1, "the file is empty; the least it can hold is <allocations/>");
      }
      return content;
    }
  }

  private static SAXParser parser() throws ParserConfigurationException, SAXException {
    SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
    factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
    factory.setFeature("http://xml.org/sax/features/external-general-entities", false);
    factory.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
    factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
    factory.setFeature("http://apache.org/xml/features/allow-java-encodings", true);
    SAXParser parser = factory.newSAXParser();
    // JDKs differ in their own limit, and the builder's names the line.
    parser.setProperty("jdk.xml.maxElementDepth", "0");
    return parser;
  }

  /** What an {@code xi:include} stands for. */
  private List<Element> include(Element include, int nesting) {
    String href = include.attribute("href");
    Path file =
        localPath(href)
            .map(include.file()::resolveSibling)
            .orElseThrow(
                () ->
                    report.error(
                        include, "only local files are included, not " + Values.quote(href)));
    if (!Files.isRegularFile(file)) {
      return include.children().stream()
          .filter(child -> child.tag().endsWith(":fallback"))
          .findFirst()
          .orElseThrow(() -> report.error(include, "there is no file " + file + " to include"))
          .children();
    }
    try {
      if (reading.contains(file.toRealPath())) {
        throw report.error(include, file + " includes itself");
      }
    } catch (IOException e) {
      throw report.error(include, file + " cannot be read: " + e.getMessage());
    }
    Element included = parse(file, nesting + 1);
    return included.tag().equals("allocations") ? included.children() : List.of(included);
  }

  private record Open(
      Map<String, String> attributes, StringBuilder text, List<Element> children, int line) {}

  private final class Builder extends DefaultHandler2 {
    final List<Element> top = new ArrayList<>();
    int skippedLines;

    private final Path file;
    private final int nesting;
    private final Deque<Open> open = new ArrayDeque<>();
    private @Nullable Locator locator;

    Builder(Path file, int nesting) {
      this.file = file;
      this.nesting = nesting;
    }

    /** XML allows nothing before its declaration, but pasting often leaves a blank line there. */
    InputStream skipLeadingBlanks(byte[] content) {
      boolean marked = content.length > 2 && content[0] == (byte) 0xef;
      int start = marked ? 3 : 0;
      int end = start;
      int lines = 0;
      for (; end < content.length && " \t\r\n".indexOf(content[end]) >= 0; end++) {
        lines += content[end] == '\n' ? 1 : 0;
      }
      if (end > start && end + 1 < content.length && content[end + 1] == '?') {
        report.warn(file, 1, "Hadoop refuses the blank space before <?xml");
        skippedLines = lines;
        return new ByteArrayInputStream(content, end, content.length - end);
      }
      return new ByteArrayInputStream(content);
    }

    @Override
    public void setDocumentLocator(Locator locator) {
      this.locator = locator;
    }

    @Override
    public void startElement(String uri, String local, String tag, Attributes given) {
      if (nesting + open.size() >= MAX_NESTING || ++elements > MAX_ELEMENTS) {
        throw report.error(
            file,
            line(),
            "the limit is %d elements, nested %d deep".formatted(MAX_ELEMENTS, MAX_NESTING));
      }
      Map<String, String> attributes = new HashMap<>();
      for (int i = 0; i < given.getLength(); i++) {
        attributes.put(given.getQName(i), given.getValue(i));
      }
      open.push(new Open(Map.copyOf(attributes), new StringBuilder(), new ArrayList<>(), line()));
    }

    @Override
    public void characters(char[] text, int start, int length) {
      open.getFirst().text().append(text, start, length);
    }

    @Override
    public void endElement(String uri, String local, String tag) {
      Open done = open.pop();
      Element element =
          new Element(
              tag, done.attributes(), done.text().toString(), done.children(), file, done.line());
      if (open.isEmpty()) {
        top.add(element);
      } else if (tag.endsWith(":include")) {
        open.getFirst().children().addAll(include(element, nesting + open.size()));
      } else {
        open.getFirst().children().add(element);
      }
    }

    @Override
    public void internalEntityDecl(String name, String value) {
      skippedEntity(name);
    }

    @Override
    public void externalEntityDecl(String name, String publicId, String systemId) {
      skippedEntity(name);
    }

    @Override
    public void skippedEntity(String name) {
      throw report.error(
          file, line(), "entities such as " + Values.quote(name) + " are not allowed");
    }

    private int line() {
      return skippedLines + (locator == null ? 1 : locator.getLineNumber());
    }
  }
}
