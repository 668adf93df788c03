package dev.heddle.policies.capacity;

import static dev.heddle.spi.contract.Views.amounts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharingTest {
  private static final long GB = 1024;
  private static final Amounts TOTAL = amounts(100 * GB, 100);
  private static final String TREE =
      """
      root.queues=a,b,spare
      root.a.capacity=60;root.a.maximum-capacity=80;root.a.queues=x,y
      root.a.x.capacity=50;root.a.x.maximum-capacity=50
      root.a.y.capacity=50;root.a.y.ordering-policy=fair
      root.b.capacity=40
      """;
  private static final String PREEMPTING =
      TREE + "yarn.resourcemanager.scheduler.monitor.enable=true;";

  private record Leaf(
      int index,
      String path,
      String label,
      Amounts used,
      double activeUserWeight,
      Amounts usedByActiveUsers)
      implements LeafView {
    @Override
    public double userShares() {
      return 0;
    }
  }

  private Policy policy;
  private Map<String, Views.Queue> queues;

  private void configure(String lines) {
    policy = Lines.policy(lines);
    queues = Views.queues(policy, 2);
  }

  private Views.Queue load(String name, long usedGb, long waitingGb) {
    return queues
        .get("root." + name)
        .load(amounts(usedGb * GB, usedGb), amounts(waitingGb * GB, waitingGb));
  }

  private static long[] limit(Consumer<long[]> asking) {
    long[] limit = {Long.MAX_VALUE, Long.MAX_VALUE};
    asking.accept(limit);
    return limit;
  }

  private static <T> Stream<T> ranked(Stream<T> entries, BiConsumer<T, Rank> ranking) {
    Function<T, long[]> rank =
        entry -> {
          long[] pair = new long[2];
          ranking.accept(
              entry,
              (major, minor) -> {
                pair[0] = major;
                pair[1] = minor;
              });
          return pair;
        };
    return entries.sorted(Comparator.comparing(rank, Arrays::compare));
  }

  private Stream<String> order() {
    return ranked(
            queues.get("root").children().stream(),
            (queue, rank) -> policy.rankQueue(queue, TOTAL, rank))
        .map(queue -> queue.spec().name());
  }

  @Test
  void theLeastServedQueueIsFirstAndPriorityCountsOnlyOnTheSameSideOfTheGuarantee() {
    configure(TREE + "root.b.priority=5");
    assertThat(order()).containsExactly("a", "b", "spare");
    load("a.x", 31, 0);
    load("b", 20, 0);
    assertThat(order()).containsExactly("b", "a", "spare");
    configure(TREE + "root.b.priority=5;root.ordering-policy=priority-utilization");
    load("b", 39, 0);
    assertThat(order()).containsExactly("b", "a", "spare");
    load("b", 1, 0);
    assertThat(order()).containsExactly("a", "b", "spare");
  }

  @ParameterizedTest
  @CsvSource({"root.a.x, 312", "root.a.y, 213"})
  void applicationsRankByPriorityAndAgeOrByUse(String path, String expected) {
    configure(TREE);
    QueueView queue = queues.get(path);
    Stream<ApplicationView> applications =
        Stream.of(
            Views.application(2, 0, queue, amounts(10, 9)),
            Views.application(1, 0, queue, amounts(20, 1)),
            Views.application(3, 1, queue, amounts(30, 1)));
    assertThat(
            ranked(
                    applications,
                    (application, rank) -> policy.rankApplication(application, TOTAL, rank))
                .map(application -> "" + application.number())
                .collect(Collectors.joining()))
        .isEqualTo(expected);
  }

  @Test
  void maximumsMultiplyDownTheTreeForEachLabelAndFollowTheTotal() {
    configure(TREE + "root.a.accessible-node-labels.gpu.maximum-capacity=29");
    QueueView x = queues.get("root.a.x");
    assertThat(limit(ceiling -> policy.ceiling(x, TOTAL, ceiling)))
        .containsExactly(40 * GB, Long.MAX_VALUE);
    assertThat(limit(ceiling -> policy.ceiling(x, amounts(100, 1), ceiling))).startsWith(40);
    QueueView labelled = new Leaf(x.index(), x.path(), "gpu", x.used(), 0, x.used());
    assertThat(limit(ceiling -> policy.ceiling(labelled, amounts(100, 1), ceiling))).startsWith(29);
  }

  @Test
  void amountsAreScaledDownOnAClusterTooSmallForThem() {
    configure(
        """
        root.queues=a,b;root.a.capacity=[memory=150Gi,vcores=20];root.b.capacity=[memory=51200,vcores=20]
        root.b.maximum-capacity=[memory=60Gi]
        """);
    assertThat(policy.userLimit(queues.get("root.b"), TOTAL)).isCloseTo(0.25, within(1e-6));
    assertThat(policy.userLimit(queues.get("root.b"), amounts(1000 * GB, 100)))
        .isCloseTo(0.05, within(1e-6));
    assertThat(
            policy.remedy(Limit.CEILING, queues.get("root.b"), "ann", amounts(70 * GB, 1), TOTAL))
        .endsWith("from [memory=60Gi] to [memory=71680].");
  }

  @ParameterizedTest
  @CsvSource({
    "100, 1, 1, 0, 40",
    "100, 1.5, 3, 40, 60",
    "25, 1, 2, 39, 20",
    "25, 1, 3, 39, 14",
    "25, 1, 8, 39, 10",
    "25, -1, 2, 79, 40"
  })
  void usersGetAnEqualPartBetweenTheMinimumAndTheFactor(
      int percent, double factor, int users, long usedGb, int limitGb) {
    configure(
        TREE
            + "root.b.minimum-user-limit-percent="
            + percent
            + ";root.b.user-limit-factor="
            + factor);
    QueueView b = load("b", usedGb, 1);
    assertThat(
            policy.userLimit(new Leaf(b.index(), b.path(), "", b.used(), users, b.used()), TOTAL))
        .isBetween(limitGb / 100.0, limitGb / 100.0 + 1e-6);
  }

  @Test
  void withNoSettingsALoneUserFillsTheClusterAndHalfMayBeMasters() {
    configure("");
    Views.Queue queue = load("default", 1, 1);
    Amounts laptop = amounts(12 * GB, 8);
    assertThat(policy.userLimit(queue, laptop)).isInfinite();
    assertThat(limit(ceiling -> policy.userMasterCeiling(queue, "ann", 1, laptop, ceiling)))
        .containsExactly(6 * GB, 4);
  }

  @Test
  void aMastersShareSmallerThanOneMasterNamesAValueThatAdmitsTheSecond() {
    Amounts node = amounts(8192, 8);
    configure("root.queues=default");
    assertThat(
            limit(ceiling -> policy.masterCeiling(queues.get("root.default"), node, node, ceiling)))
        .startsWith(1024);
    for (Limit limit : List.of(Limit.MASTERS, Limit.USER_MASTERS)) {
      assertThat(policy.remedy(limit, queues.get("root.default"), "ann", amounts(4096, 2), node))
          .isEqualTo("Raise yarn.scheduler.capacity.maximum-am-resource-percent from 0.1 to 0.5.");
    }
    configure("maximum-am-resource-percent=0.5");
    assertThat(
            limit(ceiling -> policy.masterCeiling(queues.get("root.default"), node, node, ceiling)))
        .startsWith(4096);
    assertThat(
            limit(
                ceiling ->
                    policy.userMasterCeiling(queues.get("root.default"), "ann", 1, node, ceiling)))
        .startsWith(4096);
  }

  @ParameterizedTest
  @CsvSource({
    "CEILING, root.a.x, 49152, root.a.x.maximum-capacity from 50 to 60.",
    "CEILING, root.a.x, 92160, root.a.maximum-capacity from 80 to 90.",
    "CEILING, root.a.x, 999999, add nodes.",
    "USER, root.b, 51200, root.b.user-limit-factor from 1 to 1.3.",
    "RUNNING_APPLICATIONS, root.b, 3, root.b.max-parallel-apps from 2 to 3.",
    "USER_RUNNING_APPLICATIONS, root.b, 2, user.ann.max-parallel-apps from 1 to 2.",
    "APPLICATIONS, root, 10001, capacity.maximum-applications from 10000 to 10001.",
    "USER_APPLICATIONS, root.b, 9, root.b.maximum-applications from 8 to 9.",
    "CONTAINER_SIZE, root.a.x, 4096, root.a.maximum-allocation-mb from 2048 to 4096."
  })
  void aRemedyNamesTheSettingItsValueAndOneThatWouldDo(
      Limit limit, String path, long needed, String ending) {
    configure(
        TREE
            + "root.b.max-parallel-apps=2;user.ann.max-parallel-apps=1;root.b.maximum-applications=8;root.a.maximum-allocation-mb=2048");
    assertThat(policy.remedy(limit, queues.get(path), "ann", amounts(needed, 1), TOTAL))
        .endsWith(ending);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 100, 60, 40",
    "'', 33, 60, 40",
    "root.a.disable_preemption=true, 100, 100, 0",
    "yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity=1.5, 70, 70, 30"
  })
  void preemptionRestoresGuaranteesButSparesWhatIsProtected(
      String setting, long heldGb, long keptGb, long dueGb) {
    configure(PREEMPTING + setting);
    Views.Queue holder = load("a.y", heldGb, 100);
    Views.Queue starved = load("b", 0, 100);
    policy.entitle(queues.get("root"), TOTAL);
    assertThat(holder.entitlement().get(0)).isEqualTo(keptGb * GB);
    assertThat(starved.entitlement().get(0)).isEqualTo(dueGb * GB);
    assertThat(policy.preemptAfter(starved, TOTAL, starved.entitlement()))
        .hasValue(Duration.ofSeconds(3));
    assertThat(policy.preemptAfter(holder, TOTAL, holder.entitlement())).isEmpty();
    assertThat(policy.preemptionGrace()).hasValue(Duration.ofSeconds(15));
  }

  @Test
  void aQueueWithNoGuaranteeKeepsWhatNobodyElseWants() {
    configure(PREEMPTING);
    Views.Queue spare = load("spare", 100, 0);
    load("b", 0, 10);
    policy.entitle(queues.get("root"), TOTAL);
    assertThat(spare.entitlement().get(0)).isEqualTo(90 * GB);
    assertThat(Lines.policy(TREE).preemptionGrace()).isEmpty();
  }
}
