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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hadoop.util.HostsFileReader;
import org.jspecify.annotations.Nullable;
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
    Map<String, @Nullable Integer> entries = new HashMap<>();
    Path file = config.get(setting).orElse(null);
    if (file == null) {
      return list;
    }
    try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
      HostsFileReader.readFileToMapWithFileInputStream(setting.key(), file.toString(), in, entries);
    } catch (IOException e) {
      throw config.invalid(
          setting.key(), "names " + file + ", which cannot be read: " + Printable.reason(e));
    } catch (RuntimeException e) {
      throw config.invalid(
          setting.key(), "names " + file + ", which is malformed: " + e.getMessage());
    }
    if (entries.values().stream().anyMatch(Objects::nonNull)) {
      log.warn("The timeouts in {} are ignored; give one to 'yarn rmadmin -refreshNodes -g'", file);
    }
    for (String entry : entries.keySet()) {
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

  private static List<InetAddress> addresses(String host) {
    try {
      return List.of(InetAddress.getAllByName(host));
    } catch (UnknownHostException e) {
      return List.of();
    }
  }
}
