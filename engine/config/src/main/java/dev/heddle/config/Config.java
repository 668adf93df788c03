package dev.heddle.config;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder's settings with the command line's on top. The values never change, and any thread may
 * read them. Every mistake is a {@link ConfigException} that names the file and line.
 */
public final class Config {
  private static final int MOST_FILE_WARNINGS = 10;
  private static final int MOST_SOUGHT = 200_000;
  private static final List<String> POLICY_FILE_KEYS =
      List.of(
          "yarn.scheduler.fair.allocation.file", "yarn.scheduler.capacity.mapping-rule-json-file");

  private final @Nullable Path folder;
  private final PropertyTable table;
  private final Map<String, String> overrides = new LinkedHashMap<>();
  private final Set<String> used = ConcurrentHashMap.newKeySet();
  private volatile boolean policyLoaded;

  /** Keys that were looked for and not found: what a misspelt key may have meant. */
  final Set<String> sought = ConcurrentHashMap.newKeySet();

  /** What plugins have reported, each line starting with its place. */
  final Set<String> pluginWarnings = Collections.synchronizedSet(new LinkedHashSet<>());

  final Set<String> ignoredElements = Collections.synchronizedSet(new LinkedHashSet<>());

  private Config(@Nullable Path folder, PropertyTable table) {
    this.folder = folder;
    this.table = table;
  }

  /** Every setting at its default. */
  public static Config defaults() {
    return new Config(null, new PropertyTable());
  }

  /**
   * Reads a configuration folder.
   *
   * @param folder null for none, in which case no XML parser is loaded
   * @param overrides the {@code -D} settings
   */
  public static Config load(@Nullable Path folder, Map<String, String> overrides) {
    PropertyTable table = new PropertyTable();
    if (folder != null) {
      readFolder(folder, table);
    }
    return new Config(folder, table).with(overrides);
  }

  private static void readFolder(Path folder, PropertyTable table) {
    if (!Files.isDirectory(folder)) {
      throw new ConfigException(
          Files.exists(folder)
              ? folder + " is a file: name the folder that holds " + SiteFiles.YARN
              : "the configuration folder " + folder + " does not exist");
    }
    boolean any = Files.exists(folder.resolve(SiteFiles.FAIR));
    Mistakes mistakes = new Mistakes();
    for (String name : SiteFiles.READ) {
      Path file = folder.resolve(name);
      // A dangling link or a folder that may not be searched is an error, not an absent file.
      if (Files.notExists(file, LinkOption.NOFOLLOW_LINKS)) {
        continue;
      }
      any = true;
      if (name.equals(SiteFiles.MAPRED)) {
        PropertyTable jobs = new PropertyTable();
        mistakes.attempt(() -> SiteFileReader.read(file, jobs));
        table.addJobSettings(jobs);
      } else {
        mistakes.attempt(() -> SiteFileReader.read(file, table));
      }
    }
    mistakes.throwIfAny();
    if (!any) {
      table.warnings.add(
          folder + " has none of " + String.join(", ", SiteFiles.READ) + ", " + SiteFiles.FAIR);
    }
  }

  /** These settings with more on top, as if given by {@code -D}. An empty value unsets its key. */
  public Config with(Map<String, String> overrides) {
    PropertyTable changed = table.copy();
    overrides.forEach(changed::override);
    Config config = new Config(folder, changed);
    config.overrides.putAll(this.overrides);
    config.overrides.putAll(overrides);
    return config;
  }

  /** These settings and the folder's {@code hdfs-site.xml}, which only HDFS's clients need. */
  public Config withHdfsSite() {
    PropertyTable more = table.copy();
    if (folder != null && Files.exists(folder.resolve("hdfs-site.xml"))) {
      SiteFileReader.read(folder.resolve("hdfs-site.xml"), more);
    }
    return new Config(folder, more).with(overrides);
  }

  /** Reads the folder again, under the same overrides. */
  public Config reload() {
    return load(folder, overrides);
  }

  /** The keys, other than a policy's, whose values differ from those of an earlier reading. */
  public List<String> keysChangedSince(Config earlier) {
    Set<String> changed = new TreeSet<>();
    for (Setting<?> setting : SettingGroup.allSettings()) {
      int family = setting.key().indexOf(Setting.NAME);
      if (family >= 0) {
        String prefix = setting.key().substring(0, family);
        Stream.concat(keys().stream(), earlier.keys().stream())
            .filter(key -> key.startsWith(prefix) && !text(key).equals(earlier.text(key)))
            .forEach(changed::add);
      } else if ((isSet(setting) || earlier.isSet(setting))
          && !get(setting).equals(earlier.get(setting))) {
        changed.add(setting.key());
      }
    }
    return List.copyOf(changed);
  }

  /** The folder that was read, if any. */
  public Optional<Path> folder() {
    return Optional.ofNullable(folder);
  }

  /** The setting's value, or its default if it is unset or blank. */
  public <T> T get(Setting<T> setting) {
    String key = setting.key();
    String text =
        text(key)
            .filter(value -> !value.isEmpty())
            .orElseGet(() -> expand(key, setting.defaultValue).strip());
    try {
      Variables.requireExpanded(text);
      return setting.type.parser().apply(text);
    } catch (IllegalArgumentException e) {
      throw invalid(key, Printable.quote(text) + " " + e.getMessage());
    }
  }

  /** Whether a file or an override gives the setting a value. */
  public boolean isSet(Setting<?> setting) {
    return isSet(setting.key());
  }

  boolean isSet(String key) {
    Property property = table.properties.get(key);
    return property != null && !property.value().isBlank();
  }

  /** Makes the error for a value that cannot be honoured, with the file and line that set it. */
  public ConfigException invalid(String key, String problem) {
    return located(new InvalidSettingException(key, problem));
  }

  /** Adds the file and line to a plugin's complaint. */
  public ConfigException located(InvalidSettingException complaint) {
    ConfigException located =
        new ConfigException(where(complaint.key()) + complaint.getMessage(), complaint);
    for (Throwable other : complaint.getSuppressed()) {
      if (other instanceof InvalidSettingException further) {
        located.addSuppressed(located(further));
      }
    }
    return located;
  }

  /** The start of a line about a key: the place that set it, if any did. */
  String where(String key) {
    Property property = table.properties.get(PropertyTable.currentName(key));
    return property == null
        ? ""
        : property.origin() + (property.origin().equals(Property.COMMAND_LINE) ? " " : ": ");
  }

  Set<String> keys() {
    return table.properties.keySet();
  }

  /** Reads every declared setting, so that a mistake shows now and not when it is first needed. */
  public void check() {
    Mistakes mistakes = new Mistakes();
    for (Setting<?> setting : SettingGroup.allSettings()) {
      if (!setting.key().contains(Setting.NAME) && HadoopSettings.takesEffect(setting, this)) {
        mistakes.attempt(() -> get(setting));
      }
    }
    mistakes.attempt(() -> HaSettings.readMembers(this));
    mistakes.attempt(() -> ResourceType.all(this));
    mistakes.attempt(() -> NodeSettings.otherResources(this));
    mistakes.throwIfAny();
  }

  /** The view that a plugin gets. A key that it reads is not reported as ignored. */
  public PluginSettings forPlugins() {
    return new PluginView(this);
  }

  /**
   * The keys that are set and have no effect, in the files' order. Until a policy is loaded from
   * this object the schedulers' keys are left out, since only it knows which it reads.
   */
  public List<String> ignoredKeys() {
    IgnoredKeys.readDeclared(this);
    return table.properties.keySet().stream()
        .filter(key -> !used.contains(key))
        .filter(key -> policyLoaded || !IgnoredKeys.belongsToPolicy(key))
        .toList();
  }

  /** A few lines for stderr or the log: oddities in the files, and what is ignored. */
  public List<String> warnings() {
    List<String> all = oddities();
    ignoredElements.forEach(element -> all.add(element + " is ignored"));
    List<String> lines = new ArrayList<>(all.stream().limit(MOST_FILE_WARNINGS).toList());
    if (all.size() > MOST_FILE_WARNINGS) {
      lines.add("and " + (all.size() - MOST_FILE_WARNINGS) + " more such warnings");
    }
    lines.addAll(IgnoredKeys.describe(ignoredKeys(), table.properties));
    unreadFiles().ifPresent(lines::add);
    return lines.stream().map(Printable::line).toList();
  }

  /**
   * Writes files from which {@link #load} reads these same settings, overrides included. Each key
   * goes to the file that it came from, or where Hadoop looks for it; includes are flattened. The
   * policies' own files are copied.
   */
  public void writeTo(Path target) {
    SiteFiles.write(table, target);
    if (folder != null) {
      List<String> names = new ArrayList<>(List.of(SiteFiles.FAIR, "hdfs-site.xml"));
      for (String key : POLICY_FILE_KEYS) {
        Property named = table.properties.get(key);
        if (named != null && named.value().strip().matches("\\w[\\w.-]*")) {
          names.add(named.value().strip());
        }
      }
      SiteFiles.copyPolicyFiles(folder, target, names);
    }
  }

  Optional<String> unreadFiles() {
    return folder()
        .map(
            from ->
                SiteFiles.NOT_READ.stream()
                    .filter(name -> Files.exists(from.resolve(name)))
                    .toList())
        .filter(names -> !names.isEmpty())
        .map(names -> "not reading " + String.join(", ", names));
  }

  /** Every warning about the files, from reading them and from plugins. */
  List<String> oddities() {
    List<String> all = new ArrayList<>(table.warnings);
    all.addAll(pluginWarnings);
    return all;
  }

  void notePolicyLoaded() {
    policyLoaded = true;
  }

  /** The key's expanded and trimmed value. */
  Optional<String> text(String key) {
    return untrimmed(key).map(String::strip);
  }

  Optional<String> untrimmed(String key) {
    return Optional.ofNullable(written(key)).map(value -> expand(key, value));
  }

  private @Nullable String written(String name) {
    String key = PropertyTable.currentName(name);
    Property property = table.properties.get(key);
    if (property == null) {
      if (!policyLoaded && sought.size() < MOST_SOUGHT) {
        sought.add(key);
      }
      return null;
    }
    used.add(key);
    return property.value();
  }

  private String expand(String key, String value) {
    try {
      return Variables.expand(value, this::variable);
    } catch (IllegalArgumentException e) {
      throw invalid(key, Printable.quote(value) + " " + e.getMessage());
    }
  }

  /** Trimmed, so that a host name on a line of its own still makes an address. */
  private @Nullable String variable(String key) {
    String value = written(key);
    if (value != null && !value.isBlank()) {
      return value.strip();
    }
    for (Setting<?> setting : SettingGroup.allSettings()) {
      if (setting.key().equals(key) && !setting.defaultValue.isEmpty()) {
        return setting.defaultValue;
      }
    }
    // Hadoop's launcher defines these, and files written for it rely on that.
    return key.equals("yarn.log.dir") || key.equals("hadoop.log.dir")
        ? "${hadoop.tmp.dir}/logs"
        : value;
  }
}
