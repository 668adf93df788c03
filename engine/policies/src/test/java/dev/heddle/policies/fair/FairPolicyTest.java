package dev.heddle.policies.fair;

import static dev.heddle.spi.contract.Views.amounts;
import static dev.heddle.spi.contract.Views.application;
import static dev.heddle.spi.contract.Views.submission;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.PolicyContract;
import dev.heddle.spi.contract.Views;
import dev.heddle.spi.contract.Views.Queue;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import dev.heddle.spi.policy.Rank;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FairPolicyTest {
  private static final Amounts TOTAL = amounts(1000, 100);
  private static final Amounts NOTHING = amounts(0, 0);

  private static final String LIMITS =
      """
      <queue name="a"><maxResources>500 mb, 50 vcores</maxResources>
        <maxRunningApps>3</maxRunningApps><maxContainerAllocation>vcores=2</maxContainerAllocation>
        <queue name="x"><maxAMShare>0.1</maxAMShare><minResources>9 mb, 0 vcores</minResources></queue>
        <queue name="y"><maxAMShare>-1.0f</maxAMShare><weight>0</weight></queue></queue>
      <queue name="b"/>
      <user name="ann"><maxRunningApps>2</maxRunningApps></user>
      <userMaxAppsDefault>7</userMaxAppsDefault>
      """;

  @TempDir Path folder;
  private Policy policy;
  private Map<String, Queue> queues;

  @Nested
  class WithNoFile extends PolicyContract {
    @Override
    protected PolicyProvider provider() {
      return new FairProvider();
    }
  }

  @Nested
  class WithEveryLimit extends WithNoFile {
    @Override
    protected PluginSettings settings() {
      return new Site(folder)
          .withGpus()
          .set("preemption", "true")
          .allocations(
              LIMITS
                  + "<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>"
                  + "<defaultFairSharePreemptionTimeout>5</defaultFairSharePreemptionTimeout>");
    }
  }

  @Test
  void queuesBelowTheirMinimumComeFirstAndWeightlessOnesLast() {
    open(
        """
        <queue name="idle"><weight>0</weight></queue>
        <queue name="light"/><queue name="even"/><queue name="heavy"><weight>4</weight></queue>
        <queue name="short"><minResources>400 mb, 1 vcores</minResources></queue>
        <queue name="shorter"><minResources>90%</minResources></queue>
        """);
    use("light", 30, 0);
    use("even", 30, 99);
    use("heavy", 100, 0);
    use("short", 200, 0);
    use("shorter", 300, 0);
    assertThat(servedOrder()).containsExactly("shorter", "short", "heavy", "even", "light", "idle");
  }

  @Test
  void drfComparesDominantSharesAndThenTheNext() {
    open(
        """
        <defaultQueueSchedulingPolicy>DRF</defaultQueueSchedulingPolicy>
        <queue name="a"/><queue name="b"/><queue name="c"/>
        <queue name="needy"><minResources>0 mb, 50 vcores</minResources></queue>
        """);
    use("a", 10, 30);
    use("b", 200, 10);
    use("c", 200, 5);
    use("needy", 10, 40);
    assertThat(servedOrder()).containsExactly("needy", "c", "b", "a");
  }

  @ParameterizedTest
  @CsvSource({"fifo,'4,1,2,3'", "fair,'4,2,3,1'", "drf,'4,3,1,2'"})
  void applicationsGoByPriorityAndThenTheQueuesOrder(String order, String expected) {
    open("<queue name='a'><schedulingMode>" + order + "</schedulingMode></queue>");
    Queue queue = queues.get("root.a");
    Stream<ApplicationView> applications =
        Stream.of(
            application(3, 0, queue, amounts(200, 1)),
            application(2, 0, queue, amounts(100, 40)),
            application(4, 1, queue, amounts(900, 90)),
            application(1, 0, queue, amounts(300, 1)));
    assertThat(
            applications
                .sorted(byRank((app, rank) -> policy.rankApplication(app, TOTAL, rank)))
                .map(app -> "" + app.number()))
        .containsExactly(expected.split(",", -1));
  }

  @Test
  void prioritiesCountOnlyOnceTheClusterAllowsThem() {
    assertThat(new Site(folder).policy().priority("root.a", submission("", "u"), 5)).isZero();
    Policy allowing = new Site(folder).set(".yarn.cluster.max-application-priority", "3").policy();
    assertThat(allowing.priority("root.a", submission("", "u"), 5)).isEqualTo(3);
  }

  @Test
  void fairSharesGoToActiveQueuesWithinTheirBounds() {
    open(
        """
        <queue name="root"><schedulingPolicy>drf</schedulingPolicy>
        <queue name="capped"><weight>9</weight><maxResources>100 mb, 10 vcores</maxResources></queue>
        <queue name="floor"><minResources>500 mb, 0 vcores</minResources></queue>
        <queue name="idle"><minResources>500 mb, 50 vcores</minResources></queue>
        <queue name="team"><queue name="x"><weight>3</weight></queue><queue name="y"/></queue></queue>
        """);
    Stream.of("capped", "floor", "team.x", "team.y").forEach(name -> use(name, 1, 1));
    policy.entitle(queues.get("root"), TOTAL);
    assertThat(Stream.of("capped", "floor", "idle", "team.x", "team.y"))
        .extracting(name -> queues.get("root." + name).entitlement())
        .containsExactly(
            amounts(100, 10), amounts(500, 45), NOTHING, amounts(300, 45), amounts(100, 45));
  }

  @Test
  void mastersGetAFractionOfTheFairShare() {
    open(LIMITS);
    assertThat(masterCeiling("a.x", amounts(305, 30))).containsExactly(31, 3);
    assertThat(masterCeiling("b", amounts(300, 30))).containsExactly(150, 15);
    assertThat(masterCeiling("b", NOTHING)).containsExactly(500, 50);
    assertThat(masterCeiling("a.y", amounts(300, 30))).containsOnly(Long.MAX_VALUE);
  }

  @Test
  void countsAndSizes() {
    open(LIMITS);
    assertThat(queues.get("root.a").spec().maxRunningApplications()).isEqualTo(3);
    assertThat(queues.get("root.a.x").spec().largestContainer(Amounts.VCORES)).isEqualTo(2);
    assertThat(queues.get("root.b").spec().largestContainer(1)).isEqualTo(Long.MAX_VALUE);
    assertThat(policy.maxRunningApplications("ann")).isEqualTo(2);
    assertThat(policy.maxRunningApplications("bob")).isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CEILING | a | ann | 600 | Change <maxResources> for root.a (FILE:1) from '500 mb, 50 vcores' to 'memory-mb=600, vcores=50'.
          CONTAINER_SIZE | a.x | ann | 9 | Change <maxContainerAllocation> for root.a.x (FILE:2) from vcores=2 to vcores=3.
          MASTERS | a.x | ann | 61 | Change <maxAMShare> for root.a.x (FILE:3) from 0.1 to 0.21.
          MASTERS | b | ann | 301 | Set <maxAMShare> for root.b in the allocation file to -1 (no limit); the default is 0.5.
          RUNNING_APPLICATIONS | a | ann | 4 | Change <maxRunningApps> for root.a (FILE:2) from 3 to 4.
          USER_RUNNING_APPLICATIONS | b | ann | 3 | Change <maxRunningApps> for the user ann (FILE:6) from 2 to 3.
          USER_RUNNING_APPLICATIONS | b | bob | 8 | Change <userMaxAppsDefault> for the user bob (FILE:7) from 7 to 8.
          """)
  void remedies(Limit limit, String queue, String user, long needed, String expected) {
    open(LIMITS);
    masterCeiling("a.x", amounts(300, 30));
    masterCeiling("b", amounts(300, 30));
    assertThat(policy.remedy(limit, queues.get("root." + queue), user, amounts(needed, 3), TOTAL))
        .isEqualTo(expected.replace("FILE", folder.resolve("fair-scheduler.xml").toString()));
  }

  @ParameterizedTest
  @CsvSource({
    "team.x,99,900,10",
    "team.x,100,900,60",
    "team.x,319,900,60",
    "team.x,320,900,",
    "team.x,0,800,",
    "other,199,900,60",
    "other,200,900,"
  })
  void starvationHasTwoTimeouts(String queue, long used, long usedInAll, Long seconds) {
    open(
        new Site(folder).set("preemption", "true"),
        """
        <fairSharePreemptionTimeout>60</fairSharePreemptionTimeout>
        <queue name="team"><minSharePreemptionTimeout>10</minSharePreemptionTimeout>
          <fairSharePreemptionThreshold>0.8</fairSharePreemptionThreshold>
          <allowPreemptionFrom>false</allowPreemptionFrom>
          <queue name="x"><minResources>100 mb, 0 vcores</minResources></queue></queue>
        <queue name="other"/><queue name="hog"/>
        """);
    use(queue, used, 1);
    use("hog", usedInAll - used, 1);
    policy.entitle(queues.get("root"), TOTAL);
    assertThat(policy.preemptAfter(queues.get("root." + queue), TOTAL, amounts(400, 100)))
        .isEqualTo(Optional.ofNullable(seconds).map(Duration::ofSeconds));
    assertThat(policy.preemptionGrace()).contains(Duration.ofSeconds(15));
    assertThat(queues.get("root.team.x").spec().isPreemptable()).isFalse();
    assertThat(queues.get("root.other").spec().isPreemptable()).isTrue();
  }

  @Test
  void localityThresholdsBecomeTimes() {
    Site site = new Site(folder).set("locality.threshold.node", "0.5");
    assertThat(site.policy().hostWait()).isZero();
    assertThat(site.policy().preemptionGrace()).isEmpty();
    site.set("locality.threshold.rack", "3")
        .set(".yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "2000");
    assertThat(site.policy().hostWait()).hasMillis(1000);
    assertThat(site.policy().rackWait()).hasMillis(2000);
    site.set("continuous-scheduling-enabled", "true")
        .set("locality-delay-node-ms", "30")
        .set("locality-delay-rack-ms", "40")
        .set(".heddle.scheduler.placement", "pack");
    assertThat(site.policy().rackWait()).hasMillis(40);
    assertThat(site.policy().packs()).isTrue();
  }

  private void open(String body) {
    open(new Site(folder), body);
  }

  private void open(Site site, String body) {
    policy = site.policy(body);
    queues = Views.queues(policy, 2);
  }

  private void use(String queue, long memory, long vcores) {
    queues.get("root." + queue).load(amounts(memory, vcores), NOTHING);
  }

  private long[] masterCeiling(String queue, Amounts entitlement) {
    long[] ceiling = {Long.MAX_VALUE, Long.MAX_VALUE};
    policy.masterCeiling(queues.get("root." + queue), TOTAL, entitlement, ceiling);
    return ceiling;
  }

  private List<String> servedOrder() {
    return queues.get("root").children().stream()
        .sorted(byRank((queue, rank) -> policy.rankQueue(queue, TOTAL, rank)))
        .map(queue -> queue.spec().name())
        .toList();
  }

  private static <T> Comparator<T> byRank(BiConsumer<T, Rank> ranker) {
    return Comparator.comparing(
        entry -> {
          long[] rank = new long[2];
          ranker.accept(
              entry,
              (major, minor) -> {
                rank[0] = major;
                rank[1] = minor;
              });
          return rank;
        },
        Arrays::compare);
  }
}
