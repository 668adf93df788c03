package dev.heddle.bench.parts;

import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One operation is one allocation under a policy: ask, grant, start and completion. */
@SuppressWarnings("NullAway.Init")
public class PolicyBenchmark extends PluggablePart {
  private static final int BATCH = 64;
  private static final String CAPACITY = "yarn.scheduler.capacity.";
  private static final List<String> PARENTS = List.of("a", "b", "c", "d");
  private static final List<String> LEAVES = List.of("v", "w", "x", "y", "z");

  @Param({"fifo", "capacity", "fair"})
  public String policy;

  @Param("1000")
  public int nodes;

  @Param("1000")
  public int applications;

  /** What the applications want, as a percentage of the cluster. */
  @Param({"80", "200"})
  public int demand;

  private Churn churn;

  @Setup
  public void start() throws IOException {
    PolicyProvider provider = find(PolicyProvider.class, PolicyProvider::name, policy);
    Path fairFile = Files.createTempFile("fair-scheduler", ".xml");
    try {
      Policy created = provider.create(config(queues(fairFile)).forPlugins());
      churn = new Churn(created, nodes, applications, demand);
    } finally {
      Files.delete(fairFile);
    }
  }

  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void allocate() {
    churn.allocate(BATCH);
  }

  @TearDown
  public void audit() {
    System.out.printf("(audited, %.0f%% full) ", 100 * churn.audit());
  }

  /** The same twenty equal leaves for both of the policies that have queues. */
  private static Map<String, String> queues(Path fairFile) throws IOException {
    Map<String, String> settings = new HashMap<>();
    StringBuilder fair = new StringBuilder("<allocations>");
    settings.put(CAPACITY + "maximum-applications", "100000000");
    settings.put(CAPACITY + "root.queues", String.join(",", PARENTS));
    for (String parent : PARENTS) {
      String prefix = CAPACITY + "root." + parent + ".";
      settings.put(prefix + "capacity", String.valueOf(100 / PARENTS.size()));
      settings.put(prefix + "queues", String.join(",", LEAVES));
      fair.append("<queue name='%s'>".formatted(parent));
      for (String leaf : LEAVES) {
        settings.put(prefix + leaf + ".capacity", String.valueOf(100 / LEAVES.size()));
        fair.append("<queue name='%s'/>".formatted(leaf));
      }
      fair.append("</queue>");
    }
    Files.writeString(fairFile, fair.append("</allocations>"));
    settings.put("yarn.scheduler.fair.allocation.file", fairFile.toString());
    return settings;
  }
}
