package dev.heddle.bench.differential;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Draws a scenario from a seed. Consecutive seeds go through every form and calculator. */
final class Scenarios {
  private static final String CALCULATORS = "org.apache.hadoop.yarn.util.resource.";
  static final String DOMINANT_CALCULATOR = CALCULATORS + "DominantResourceCalculator";

  private static final String PREFIX = "yarn.scheduler.capacity.";
  private static final int GIGABYTES = 240;
  private static final int DEEPEST = 3;

  private enum Form {
    PERCENT,
    WEIGHT,
    ABSOLUTE
  }

  private final SplittableRandom random;
  private final boolean dominant;
  private final boolean mixedSizes;
  private final int vcores;

  /** Whether every container has a vcore for each gigabyte, as the cluster has. */
  private boolean proportional;

  private final List<Job> jobs = new ArrayList<>();

  private Scenarios(int seed) {
    random = new SplittableRandom(seed);
    dominant = seed % 2 == 1;
    mixedSizes = seed / 2 % 2 == 1;
    vcores = dominant ? GIGABYTES : 2 * GIGABYTES;
  }

  static Scenario capacity(int seed) {
    Scenarios draw = new Scenarios(seed);
    draw.proportional = draw.dominant && seed / 4 % 2 == 1;
    Map<String, Object> settings = new LinkedHashMap<>();
    settings.put(
        PREFIX + "resource-calculator",
        draw.dominant ? DOMINANT_CALCULATOR : CALCULATORS + "DefaultResourceCalculator");
    draw.capacityQueue("root", 0, 1, 1, Form.values()[seed % 3], settings);
    return draw.scenario(false, Scenario.properties(settings));
  }

  static Scenario fair(int seed) {
    Scenarios draw = new Scenarios(seed);
    StringBuilder xml = new StringBuilder("<allocations>\n");
    draw.fairQueue("root", 0, 1, 1, draw.dominant, xml);
    return draw.scenario(true, xml.append("</allocations>\n").toString());
  }

  private Scenario scenario(boolean fair, String queues) {
    // What is left over on each node when sizes are mixed is a matter of placement, not of sharing.
    int nodes = mixedSizes ? 1 : oneOf(2, 4, 6, 10);
    jobs.sort(Comparator.comparing(Job::late));
    return new Scenario(
        fair, dominant, queues, nodes, new Size(GIGABYTES * 1024 / nodes, vcores / nodes), jobs);
  }

  private void capacityQueue(
      String path, int depth, double share, double most, Form form, Map<String, Object> settings) {
    String key = PREFIX + path + ".";
    List<String> names = childNames(path, depth);
    if (names.isEmpty()) {
      int percent = oneOf(100, 100, 50, 25);
      String factor = oneOf("1", "1.5", "3", "100", "-1");
      // Keeps clear of the rule of rounded user limits.
      boolean wholeVcores = Math.abs(share * vcores - Math.rint(share * vcores)) < 1e-9;
      settings.put(key + "minimum-user-limit-percent", percent);
      settings.put(key + "user-limit-factor", dominant && !wholeVcores ? "100" : factor);
      settings.put(key + "ordering-policy", oneOf("fifo", "fair"));
      addJobs(path, share);
      return;
    }
    settings.put(key + "queues", String.join(",", names));
    int[] tenths = tenths(names.size());
    for (int i = 0; i < tenths.length; i++) {
      String child = path + "." + names.get(i);
      double childShare = share * tenths[i] / 10;
      // Keeps clear of the rule of withheld headroom.
      int maximum = !shapesDiffer() && chance(3) ? random.nextInt(tenths[i], 11) : 10;
      double childMost = most * maximum / 10;
      settings.put(
          PREFIX + child + ".capacity",
          switch (form) {
            case PERCENT -> 10 * tenths[i];
            case WEIGHT -> tenths[i] + "w";
            case ABSOLUTE -> absolute(childShare);
          });
      if (maximum < 10) {
        settings.put(
            PREFIX + child + ".maximum-capacity",
            form == Form.ABSOLUTE ? absolute(childMost) : 10 * maximum);
      }
      capacityQueue(child, depth + 1, childShare, childMost, form, settings);
    }
  }

  /** Whether containers differ in their dominant resource. */
  private boolean shapesDiffer() {
    return dominant && mixedSizes && !proportional;
  }

  private String absolute(double share) {
    return "[memory=%d,vcores=%d]".formatted(memory(share), (int) (share * vcores));
  }

  /** Minimums stay within {@code floor}, so that they can all be met. */
  private void fairQueue(
      String path, int depth, double share, double floor, boolean drf, StringBuilder xml) {
    List<String> names = childNames(path, depth);
    xml.append("<queue name='%s'>".formatted(path.substring(path.lastIndexOf('.') + 1)));
    String order = names.isEmpty() && chance(3) ? "fifo" : drf ? "drf" : "fair";
    xml.append("<schedulingPolicy>%s</schedulingPolicy>".formatted(order));
    double minimum = depth == 0 ? 1 : chance(2) ? floor : 0;
    if (depth > 0) {
      xml.append("<weight>%s</weight>".formatted(oneOf("0.5", "1", "1", "2", "3.5")));
      if (minimum > 0) {
        xml.append("<minResources>%s</minResources>".formatted(amounts(minimum)));
      }
      if (chance(3)) {
        double most = Math.max(minimum, share * random.nextDouble(0.5, 1.5));
        xml.append(
            "<maxResources>%s</maxResources>"
                .formatted(chance(2) ? amounts(most) : (int) Math.ceil(100 * most) + "%"));
      }
    }
    xml.append('\n');
    int[] tenths = tenths(names.size());
    for (int i = 0; i < tenths.length; i++) {
      fairQueue(
          path + "." + names.get(i),
          depth + 1,
          share / tenths.length,
          // Vcores may run out before minimums of memory are met.
          dominant && !drf ? 0 : minimum * tenths[i] / 10,
          drf && !chance(4),
          xml);
    }
    if (names.isEmpty()) {
      addJobs(path, share);
    }
    xml.append("</queue>\n");
  }

  private String amounts(double share) {
    long memory = memory(share);
    int cores = (int) (share * vcores);
    return chance(2)
        ? "%d mb, %d vcores".formatted(memory, cores)
        : "memory-mb=%d, vcores=%d".formatted(memory, cores);
  }

  /** A leaf is idle, wants less than its share, or wants more than there is. */
  private void addJobs(String queue, double share) {
    if (!jobs.isEmpty() && chance(7)) {
      return;
    }
    boolean modest = chance(4);
    int count = random.nextInt(1, 5);
    for (int i = 0; i < count; i++) {
      int gigabytes = mixedSizes ? oneOf(1, 2, 3, 4) : 1;
      int cores = !mixedSizes || proportional ? gigabytes : dominant ? oneOf(1, 2, 4) : oneOf(1, 2);
      Size size = new Size(1024L * gigabytes, cores);
      long wanted = modest ? 1 + memory(share) / 2 / count / size.memory() : 2 * GIGABYTES;
      jobs.add(new Job(queue, oneOf("ann", "bob", "cy"), size, (int) wanted, chance(2)));
    }
  }

  /** Leaves' names are unique, as Hadoop's capacity scheduler likes them. */
  private List<String> childNames(String path, int depth) {
    boolean leaf = depth == DEEPEST || (depth > 0 && !chance(depth + 1));
    String stem = depth == 0 ? "" : path.substring(path.lastIndexOf('.') + 1);
    return List.of("a", "b", "c", "d").stream()
        .limit(leaf ? 0 : random.nextInt(2, depth == 0 ? 5 : 4))
        .map(letter -> stem + letter)
        .toList();
  }

  /** Splits ten into this many parts, none empty. */
  private int[] tenths(int parts) {
    int[] tenths = new int[parts];
    for (int i = 0; parts > 0 && i < 10; i++) {
      tenths[i < parts ? i : random.nextInt(parts)]++;
    }
    return tenths;
  }

  private static long memory(double share) {
    return (long) (share * GIGABYTES * 1024);
  }

  private boolean chance(int oneIn) {
    return random.nextInt(oneIn) == 0;
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
