package dev.heddle.policies.fair;

import dev.heddle.policies.Values;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What an allocation file says. */
record Allocations(
    QueueTree tree,
    List<PlacementRule> rules,
    Map<String, Sourced<Integer>> runningByUser,
    Defaults defaults) {
  private static final String FILE_KEY = FairProvider.PREFIX + "allocation.file";
  private static final String DEFAULT_FILE = "fair-scheduler.xml";

  Sourced<Integer> running(String user) {
    return runningByUser.getOrDefault(user, defaults.userRunning());
  }

  static Allocations read(PluginSettings settings) {
    Report report = new Report(settings);
    QuotaReader quotas = new QuotaReader(FairProvider.resourceNames(settings), report);
    Supplier<Fields> newFields = () -> new Fields(quotas, report);

    Fields top = newFields.get();
    List<Element> queues = new ArrayList<>();
    List<PlacementRule> rules = List.of();
    Map<String, Sourced<Integer>> runningByUser = new HashMap<>();
    for (Element element : topElements(settings, report)) {
      if (QueueReader.isQueue(element)) {
        queues.add(element);
      } else if (element.tag().equals("queuePlacementPolicy")) {
        if (!rules.isEmpty()) {
          report.warn(element, "this <queuePlacementPolicy> replaces the one before it");
        }
        rules = new PlacementReader(report).read(element);
      } else if (element.tag().equals("user") && !element.attribute("name").isEmpty()) {
        Fields fields = newFields.get();
        element.children().forEach(fields::add);
        fields
            .count("maxRunningApps")
            .ifPresent(limit -> runningByUser.put(element.attribute("name"), limit));
        fields.ignoreRest();
      } else {
        top.add(element);
      }
    }
    Defaults defaults = Defaults.read(top);
    top.ignoreRest();
    QueueTree tree = new QueueReader(report, newFields).read(queues, defaults);
    checkDefaults(defaults, tree.root, report);
    return new Allocations(
        tree, rules.isEmpty() ? impliedRules(settings) : rules, runningByUser, defaults);
  }

  private static List<PlacementRule> impliedRules(PluginSettings settings) {
    return PlacementReader.implied(
        Values.flag(settings, FairProvider.PREFIX + "allow-undeclared-pools", true),
        Values.flag(settings, FairProvider.PREFIX + "user-as-default-queue", true));
  }

  private static void checkDefaults(Defaults defaults, FairQueue root, Report report) {
    Element order = defaults.order().source();
    if (order != null && defaults.order().value() == Order.FIFO) {
      report.warn(order, "Hadoop 3.4 refuses fifo as the default; leaves use it, and parents fair");
    }
    for (Element limit : new Element[] {root.maximum.source(), root.maxRunning.source()}) {
      if (limit != null && limit.tag().endsWith("Default")) {
        report.warn(
            limit,
            "as in Hadoop, <%s> also limits root, and so the whole cluster, unless root sets its own"
                .formatted(limit.tag()));
      }
    }
  }

  private static List<Element> topElements(PluginSettings settings, Report report) {
    Optional<Path> file = locate(settings);
    if (file.isEmpty()) {
      return List.of();
    }
    Element top = XmlReader.read(file.get(), report);
    if (!top.tag().equals("allocations")) {
      throw report.error(top, "the outermost element is <" + top.tag() + ">, not <allocations>");
    }
    return top.children();
  }

  /**
   * A copied folder still names the file where it lay on the cluster, so the folder's own will do.
   */
  private static Optional<Path> locate(PluginSettings settings) {
    String name = settings.get(FILE_KEY).filter(text -> !text.isEmpty()).orElse(DEFAULT_FILE);
    Optional<Path> named =
        XmlReader.localPath(name)
            .flatMap(path -> settings.file(path.toString()))
            .filter(Files::isRegularFile);
    if (named.isPresent() || name.equals(DEFAULT_FILE)) {
      return named;
    }
    Path substitute =
        Stream.of(name.substring(name.lastIndexOf('/') + 1), DEFAULT_FILE)
            .flatMap(local -> settings.file(local).stream())
            .filter(Files::isRegularFile)
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidSettingException(
                        FILE_KEY,
                        "%s is not a file on this machine, and the configuration folder has no %s"
                            .formatted(Values.quote(name), DEFAULT_FILE)));
    settings.warn(
        FILE_KEY,
        "%s is not a file on this machine, so %s is read"
            .formatted(Values.quote(name), substitute));
    return Optional.of(substitute);
  }
}
