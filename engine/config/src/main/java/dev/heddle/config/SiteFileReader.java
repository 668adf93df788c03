package dev.heddle.config;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.regex.Pattern;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLResolver;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** Reads one of Hadoop's XML files, and those that it includes, into a {@link PropertyTable}. */
final class SiteFileReader {
  /** For a file and all that it includes, both as stored and with entities expanded. */
  static final int MAX_BYTES = 64 << 20;

  static final int MAX_ELEMENT_DEPTH = 32;
  static final int MAX_INCLUDE_DEPTH = 16;
  static final int MAX_INCLUDES = 1000;
  static final int MAX_ENTITY_USES = 100_000;

  private static final byte[] UTF8_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};
  private static final Pattern URL = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]+:.*", Pattern.DOTALL);

  private final XMLInputFactory factory = newFactory();
  private final PropertyTable table;
  private final String siteFile;
  private final Deque<Path> open = new ArrayDeque<>();
  private int bytesLeft = MAX_BYTES;
  private long charactersLeft = MAX_BYTES;
  private int includes;

  private SiteFileReader(PropertyTable table, String siteFile) {
    this.table = table;
    this.siteFile = siteFile;
  }

  static void read(Path file, PropertyTable table) {
    new SiteFileReader(table, String.valueOf(file.getFileName())).readFile(file);
  }

  private static XMLInputFactory newFactory() {
    XMLInputFactory factory = new WstxInputFactory();
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    XMLResolver emptyDtd = (publicId, systemId, base, namespace) -> new StringReader("");
    factory.setProperty(WstxInputProperties.P_DTD_RESOLVER, emptyDtd);
    // Lazy parsing would report some errors later, as unchecked exceptions.
    factory.setProperty("com.ctc.wstx.lazyParsing", false);
    factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, MAX_ELEMENT_DEPTH);
    factory.setProperty(WstxInputProperties.P_MAX_ENTITY_COUNT, MAX_ENTITY_USES);
    factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, MAX_BYTES);
    return factory;
  }

  private void readFile(Path file) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(bytesLeft + 1);
      open.push(file.toRealPath());
    } catch (IOException e) {
      throw new ConfigException("cannot read " + file + ": " + Printable.reason(e), e);
    }
    bytesLeft -= bytes.length;
    if (bytesLeft < 0) {
      throw tooLarge(file);
    }
    parse(file, bytes);
    open.pop();
  }

  private void parse(Path file, byte[] bytes) {
    // XML allows nothing before its declaration, but pasted text often starts with a blank line.
    int mark =
        Arrays.equals(Arrays.copyOf(bytes, UTF8_MARK.length), UTF8_MARK) ? UTF8_MARK.length : 0;
    int start = mark;
    int blankLines = 0;
    while (start < bytes.length && " \t\r\n".indexOf(bytes[start]) >= 0) {
      blankLines += bytes[start++] == '\n' ? 1 : 0;
    }
    if (start == bytes.length) {
      throw new ConfigException(file + " is empty: write <configuration/> in it, or remove it");
    }
    if (start == mark) {
      // The parser checks the mark against the declared encoding.
      start = 0;
    }
    XMLStreamReader xml = null;
    try {
      xml =
          factory.createXMLStreamReader(
              new ByteArrayInputStream(bytes, start, bytes.length - start));
      new Document(file, xml, blankLines).read();
    } catch (XMLStreamException e) {
      if (e.getCause() instanceof CharConversionException) {
        throw new ConfigException(
            file
                + ":"
                + firstLineNotUtf8(bytes)
                + ": the text is not valid in the file's encoding; save it as UTF-8, or name the"
                + " encoding in <?xml version=\"1.0\" encoding=\"...\"?>",
            e);
      }
      Location at = e.getLocation() != null || xml == null ? e.getLocation() : xml.getLocation();
      int line = blankLines + (at == null ? 1 : Math.max(1, at.getLineNumber()));
      String problem = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new ConfigException(file + ":" + line + ": cannot read the XML: " + problem, e);
    }
  }

  /** The parser decodes ahead of itself, so its own position says nothing here. */
  private static long firstLineNotUtf8(byte[] bytes) {
    String text = new String(bytes, StandardCharsets.UTF_8);
    return 1
        + text.chars().limit(Math.max(0, text.indexOf('\ufffd'))).filter(c -> c == '\n').count();
  }

  private static ConfigException tooLarge(Path file) {
    return new ConfigException(
        file + " is too large: the limit is " + (MAX_BYTES >> 20) + " MiB, with what it includes");
  }

  /** One file being parsed. */
  private final class Document {
    private final Path file;
    private final XMLStreamReader xml;
    private final int skippedLines;

    Document(Path file, XMLStreamReader xml, int skippedLines) {
      this.file = file;
      this.xml = xml;
      this.skippedLines = skippedLines;
    }

    void read() throws XMLStreamException {
      while (xml.hasNext()) {
        if (xml.next() == XMLStreamConstants.START_ELEMENT) {
          element();
        }
      }
    }

    private void children() throws XMLStreamException {
      while (nextChild()) {
        element();
      }
    }

    private void element() throws XMLStreamException {
      switch (xml.getLocalName()) {
        case "configuration" -> children();
        case "property" -> property();
        case "include" -> include();
        default -> {
          // Hadoop finds properties under any element, so a misspelt root still works.
          table.warnings.add(here() + ": <" + xml.getLocalName() + "> means nothing here");
          children();
        }
      }
    }

    private void property() throws XMLStreamException {
      String origin = here();
      String name = attribute("name");
      String value = attribute("value");
      String isFinal = attribute("final");
      boolean hasValue = xml.getAttributeValue(null, "value") != null;
      while (nextChild()) {
        String child = xml.getLocalName();
        if (child.equals("property")) {
          property();
          continue;
        }
        String text = text();
        if (child.equals("name")) {
          if (!name.isBlank()) {
            table.warnings.add(
                origin
                    + ": "
                    + name.strip()
                    + " has no effect: its <property> has a second <name>");
          }
          name = text;
        } else if (child.equals("value")) {
          value = text;
          hasValue = true;
        } else if (child.equals("final")) {
          isFinal = text;
        }
      }
      if (name.isBlank()) {
        table.warnings.add(origin + ": a <property> with no <name> has no effect");
        return;
      }
      if (!hasValue && !isFinal.strip().equals("true")) {
        table.warnings.add(origin + ": " + name.strip() + " has no <value>");
      }
      table.add(
          name.strip(), new Property(value, origin, siteFile), isFinal.strip().equals("true"));
    }

    private void include() throws XMLStreamException {
      String origin = here();
      Path target = localFile(origin, attribute("href"));
      boolean found = Files.isRegularFile(target);
      if (found) {
        checkIncludable(origin, target);
        readFile(target);
      }
      while (nextChild()) {
        if (!found && xml.getLocalName().equals("fallback")) {
          found = true;
          children();
        } else {
          text();
        }
      }
      if (!found) {
        throw new ConfigException(origin + ": the included file " + target + " does not exist");
      }
    }

    private Path localFile(String origin, String href) {
      try {
        if (href.startsWith("file:")) {
          return Path.of(URI.create(href));
        }
        if (!href.isEmpty() && !URL.matcher(href).matches()) {
          return file.resolveSibling(href);
        }
      } catch (IllegalArgumentException e) {
        throw new ConfigException(
            origin + ": cannot include " + Printable.quote(href) + ": " + e.getMessage(), e);
      }
      throw new ConfigException(
          origin + ": an include's href must name a local file, not " + Printable.quote(href));
    }

    private void checkIncludable(String origin, Path target) {
      try {
        if (open.contains(target.toRealPath())) {
          throw new ConfigException(origin + ": " + target + " includes itself");
        }
      } catch (IOException e) {
        throw new ConfigException(
            origin + ": cannot read " + target + ": " + Printable.reason(e), e);
      }
      if (open.size() > MAX_INCLUDE_DEPTH || ++includes > MAX_INCLUDES) {
        throw new ConfigException(
            origin
                + ": too many includes: the limit is "
                + MAX_INCLUDES
                + ", nested "
                + MAX_INCLUDE_DEPTH
                + " deep");
      }
    }

    /** Moves to the current element's next child, or else to its end. */
    private boolean nextChild() throws XMLStreamException {
      int event;
      do {
        event = next();
      } while (event != XMLStreamConstants.START_ELEMENT
          && event != XMLStreamConstants.END_ELEMENT);
      return event == XMLStreamConstants.START_ELEMENT;
    }

    /** Moves to the current element's end, and returns the text on the way. */
    private String text() throws XMLStreamException {
      StringBuilder text = new StringBuilder();
      for (int depth = 1; depth > 0; ) {
        switch (next()) {
          case XMLStreamConstants.START_ELEMENT -> depth++;
          case XMLStreamConstants.END_ELEMENT -> depth--;
          case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE ->
              text.append(xml.getText());
          default -> {}
        }
      }
      return text.toString();
    }

    private int next() throws XMLStreamException {
      int event = xml.next();
      if (xml.hasText()) {
        spend(xml.getTextLength());
      }
      return event;
    }

    private String attribute(String name) {
      String value = Objects.requireNonNullElse(xml.getAttributeValue(null, name), "");
      spend(value.length());
      return value;
    }

    private void spend(int characters) {
      charactersLeft -= characters;
      if (charactersLeft < 0) {
        throw tooLarge(file);
      }
    }

    private String here() {
      return file + ":" + (skippedLines + xml.getLocation().getLineNumber());
    }
  }
}
