package dev.heddle.hadoop.rm;

import dev.heddle.config.Config;
import dev.heddle.config.Printable;
import dev.heddle.config.Setting;
import dev.heddle.protocol.NodeId;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.util.HostsFileReader;
import org.apache.hadoop.util.StringUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An include or exclude file, in Hadoop's text or XML form. An entry is a host, an address or one
 * node's {@code host:port}. Names are resolved as it is read, so asking it never blocks.
 */
final class HostList {
  private static final Logger log = LoggerFactory.getLogger(HostList.class);

  private static final Pattern ENTRY = Pattern.compile("[a-z0-9._:%\\[\\]-]+");

  private final Set<String> names = new HashSet<>();

  private HostList() {}

  /** Of the hosts that are known, those whose addresses it lists count too. */
  static HostList read(Config config, Setting<Optional<Path>> setting, Set<String> knownHosts) {
    HostList list = new HostList();
    Set<String> entries = new HashSet<>();
    Path file = config.get(setting).orElse(null);
    if (file == null) {
      return list;
    }
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      if (file.toString().toLowerCase(Locale.ROOT).endsWith(".xml")) {
        readXml(in, file, entries);
      } else {
        HostsFileReader.readFileToSetWithFileInputStream(
            setting.key(), file.toString(), in, entries);
      }
    } catch (IOException e) {
      throw config.invalid(
          setting.key(), "names " + file + ", which cannot be read: " + Printable.reason(e));
    } catch (XMLStreamException e) {
      String why = String.valueOf(e.getMessage()).replaceAll("(?s)^ParseError.*?Message: ", "");
      String line = e.getLocation() == null ? "" : " in line " + e.getLocation().getLineNumber();
      throw config.invalid(
          setting.key(), "names " + file + ", which is malformed" + line + ": " + why);
    }
    for (String entry : entries) {
      String name = entry.toLowerCase(Locale.ROOT);
      // An entry that matched nothing would, in a list of those included, stop their containers.
      if (!ENTRY.matcher(name).matches()) {
        throw config.invalid(
            setting.key(),
            "names %s, in which %s is not a host; list hosts in UTF-8, with white space between"
                .formatted(file, Printable.quote(entry)));
      }
      list.names.add(name);
      for (InetAddress address : addresses(name)) {
        String canonical = address.getCanonicalHostName().toLowerCase(Locale.ROOT);
        list.names.addAll(List.of(address.getHostAddress(), canonical));
      }
    }
    for (String host : knownHosts) {
      if (!list.isEmpty()
          && addresses(host).stream()
              .map(InetAddress::getHostAddress)
              .anyMatch(list.names::contains)) {
        list.names.add(host.toLowerCase(Locale.ROOT));
      }
    }
    return list;
  }

  boolean isEmpty() {
    return names.isEmpty();
  }

  boolean has(NodeId node) {
    return names.contains(node.host().toLowerCase(Locale.ROOT))
        || names.contains(node.toString().toLowerCase(Locale.ROOT));
  }

  /** Hadoop's own reader passes over a host that is not in a name element, and so lists none. */
  private static void readXml(InputStream in, Path file, Set<String> entries)
      throws XMLStreamException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    XMLStreamReader xml = factory.createXMLStreamReader(in);
    boolean timeouts = false;
    while (xml.hasNext()) {
      String element = xml.next() == XMLStreamConstants.START_ELEMENT ? xml.getLocalName() : "";
      if (element.equals("name")) {
        entries.addAll(StringUtils.getTrimmedStringCollection(xml.getElementText()));
      } else if (element.equals("timeout")) {
        timeouts |= !xml.getElementText().isBlank();
      } else if ((xml.isCharacters() && !xml.isWhiteSpace())
          || (element.equals("host") && xml.getAttributeCount() > 0)) {
        throw new XMLStreamException(
            "list each host as <host><name>HOST</name></host>", xml.getLocation());
      }
    }
    if (timeouts) {
      log.warn("The timeouts in {} are ignored; give one to 'yarn rmadmin -refreshNodes -g'", file);
    }
  }

  private static List<InetAddress> addresses(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
