package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.PlacementSettings;
import dev.heddle.config.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The operator's map from hosts to racks: a table, a script, or neither. Immutable. */
final class Topology {
  static final String DEFAULT_RACK = "/default-rack";

  private static final Logger log = LoggerFactory.getLogger(Topology.class);
  private static final int MOST_TABLE_BYTES = 64 << 20;
  private static final int LONGEST_RACK = 255;

  final int hostsAtOnce;
  final Duration timeout;
  private final Map<String, String> table = new HashMap<>();
  private final @Nullable Path script;

  /** A map that cannot be used is a warning, as in Hadoop: the nodes get the default rack. */
  Topology(Config config, List<String> warnings) {
    hostsAtOnce = config.get(PlacementSettings.TOPOLOGY_SCRIPT_ARGUMENTS);
    timeout = config.get(PlacementSettings.LOOKUP_TIMEOUT);
    String mapping = config.get(PlacementSettings.TOPOLOGY_MAPPING);
    boolean prefersTable = mapping.endsWith(".TableMapping");
    if (!mapping.isEmpty() && !prefersTable && !mapping.endsWith(".ScriptBasedMapping")) {
      warnings.add(
          "ignoring "
              + PlacementSettings.TOPOLOGY_MAPPING
              + ": racks come only from a script or a table");
    }
    Path file = config.get(PlacementSettings.TOPOLOGY_TABLE).orElse(null);
    script =
        prefersTable && file != null
            ? null
            : config
                .get(PlacementSettings.TOPOLOGY_SCRIPT)
                .map(path -> locate(config, path))
                .orElse(null);
    if (script == null && file != null) {
      read(locate(config, file), warnings);
    } else if (script != null && file != null) {
      warnings.add(
          "ignoring "
              + PlacementSettings.TOPOLOGY_TABLE
              + ", since "
              + PlacementSettings.TOPOLOGY_SCRIPT
              + " is set");
    }
    if (script != null && !Files.isExecutable(script)) {
      warnings.add(
          Printable.line(
              PlacementSettings.TOPOLOGY_SCRIPT + ": " + script + " is missing or not executable"));
    }
  }

  /** Null if it takes the name service or the script to say. */
  @Nullable String knownRack(String host) {
    return script == null && table.isEmpty()
        ? DEFAULT_RACK
        : table.get(host.toLowerCase(Locale.ROOT));
  }

  /** One rack for each host. It may wait for the name service and the script. */
  List<String> racksOf(List<String> hosts) {
    if (script == null) {
      return hosts.stream().map(this::fromTable).toList();
    }
    List<String> command = new ArrayList<>(List.of(script.toString()));
    hosts.forEach(host -> command.add(addressOf(host)));
    String problem;
    try {
      Program.Result result = Program.run(command, timeout);
      List<String> racks = words(result.output());
      if (result.status() == 0
          && racks.size() == hosts.size()
          && racks.stream().allMatch(Topology::isUsable)) {
        return racks.stream().map(Topology::rooted).toList();
      }
      problem =
          "it exited with status "
              + result.status()
              + " and printed "
              + Printable.quote(result.output().strip());
    } catch (IOException e) {
      problem = String.valueOf(e.getMessage());
    }
    log.warn(
        "{} go in {}, since {} did not give a rack for each: {}",
        hosts,
        DEFAULT_RACK,
        script,
        problem);
    return Collections.nCopies(hosts.size(), DEFAULT_RACK);
  }

  private String fromTable(String host) {
    String rack = knownRack(host);
    return rack != null ? rack : table.getOrDefault(addressOf(host), DEFAULT_RACK);
  }

  private void read(Path file, List<String> warnings) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(file)) {
      bytes = in.readNBytes(MOST_TABLE_BYTES + 1);
      if (bytes.length > MOST_TABLE_BYTES) {
        throw new IOException("it is over 64 MiB");
      }
    } catch (IOException e) {
      warnings.add(
          Printable.line(
              PlacementSettings.TOPOLOGY_TABLE
                  + ": cannot read "
                  + file
                  + ": "
                  + Printable.reason(e)));
      return;
    }
    // Only a UTF-16 byte order mark starts with 0xFE or 0xFF.
    boolean wide = bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe;
    String text = new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
    int number = 0;
    int firstBad = 0;
    int bad = 0;
    for (String line : text.replace("\ufeff", "").lines().toList()) {
      number++;
      List<String> fields = words(line.replaceFirst("#.*", ""));
      if (fields.size() == 2 && isUsable(fields.get(1))) {
        table.put(fields.get(0).toLowerCase(Locale.ROOT), rooted(fields.get(1)));
      } else if (!fields.isEmpty() && bad++ == 0) {
        firstBad = number;
      }
    }
    if (bad > 0) {
      warnings.add(
          Printable.line(
              file
                  + ":"
                  + firstBad
                  + ": ignoring a line that is not a host and a rack"
                  + (bad > 1 ? ", and " + (bad - 1) + " more" : "")));
    }
  }

  /** A relative path is tried in the configuration folder first. */
  private static Path locate(Config config, Path path) {
    return config
        .folder()
        .map(folder -> folder.resolve(path))
        .filter(Files::exists)
        .orElse(path)
        .toAbsolutePath();
  }

  private static List<String> words(String text) {
    return Arrays.stream(text.split("[\\s\\h]+")).filter(word -> !word.isEmpty()).toList();
  }

  private static boolean isUsable(String rack) {
    return rack.length() < LONGEST_RACK && Printable.line(rack).equals(rack);
  }

  private static String rooted(String rack) {
    return rack.startsWith("/") ? rack : "/" + rack;
  }

  private static String addressOf(String host) {
    try {
      return InetAddress.getByName(host).getHostAddress();
    } catch (UnknownHostException e) {
      return host;
    }
  }
}
