package dev.heddle.spi.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.Views.Queue;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.Rank;
import dev.heddle.spi.policy.RejectedException;
import dev.heddle.spi.policy.Submission;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * What the scheduler relies on in any policy. Extend it in a JUnit 5 test, once for each
 * configuration worth checking. Later releases may add checks.
 */
public abstract class PolicyContract {
  private static final String USER = "alice";

  /** Of every resource: before any node has joined, tiny, usual, and the largest there can be. */
  private static final long[] CLUSTER_SIZES = {0, 1, 1000, 1 << 20, 1L << 52};

  private static final int LOADS_PER_SIZE = 8;

  protected abstract PolicyProvider provider();

  /** The settings to create the policy with. By default none is set. */
  protected PluginSettings settings() {
    return key -> Optional.empty();
  }

  /** A submission that the policy accepts. */
  protected Submission acceptable() {
    return Views.submission("", USER, "staff");
  }

  @Test
  public void isRegisteredAsAService() {
    assertFalse(provider().name().isBlank(), "the provider has no name");
    assertTrue(
        ServiceLoader.load(PolicyProvider.class).stream()
            .anyMatch(found -> found.type() == provider().getClass()),
        "META-INF/services/" + PolicyProvider.class.getName() + " does not list the provider");
  }

  @Test
  public void hasASteadyTreeUnderRoot() {
    Policy policy = open();
    Map<String, Queue> queues = queues(policy);
    assertEquals("root", policy.queues().name(), "the top queue's name");
    assertFalse(policy.queues().isLeaf(), "root must be a parent");
    assertEquals(
        List.copyOf(queues.keySet()),
        List.copyOf(queues(policy).keySet()),
        "queues() changed by itself, and with it every index");
    for (Queue queue : queues.values()) {
      double share = queue.spec().guaranteedShare().orElse(0);
      assertTrue(share >= 0 && share <= 1.001, queue.path() + " has the share " + share);
    }
  }

  @Test
  public void placesInALeafOrRejects() {
    Policy policy = open();
    List<String> names = new ArrayList<>(queues(policy).keySet());
    names.addAll(List.of("", "default", "new", "a.b", ".", "a..b", " a", "root.", "x".repeat(999)));
    for (String name : names) {
      for (Submission submission :
          List.of(Views.submission(name, USER, "staff"), Views.submission(name, "a.b c"))) {
        try {
          String placed = policy.place(submission);
          // The scheduler itself turns away a name that the submitter made up.
          assertTrue(
              isLeaf(policy, placed) || placed.equals(name) || placed.equals("default"),
              "place() gave '" + placed + "', which is not a leaf of queues()");
        } catch (RejectedException e) {
          assertFalse(e.getMessage().isBlank(), "a rejection must give its reason");
        }
      }
    }
  }

  @Test
  public void reopensOnlyWhatItThenHas() {
    Policy policy = open();
    for (String path : List.of("root.gone", "root.gone.deeper", "root.users." + USER)) {
      assertTrue(
          isLeaf(policy, path) || !policy.reopen(path) || isLeaf(policy, path),
          "reopen() accepted " + path + ", which queues() then lacks");
    }
  }

  @Test
  public void ranksDependOnlyOnTheArguments() {
    Policy policy = open();
    List<Consumer<Rank>> questions = questions(policy);
    List<List<Long>> first = questions.stream().map(PolicyContract::answer).toList();
    List<Integer> order = new ArrayList<>(IntStream.range(0, first.size()).boxed().toList());
    Collections.shuffle(order, new Random(1));
    for (int question : order) {
      assertEquals(
          first.get(question),
          answer(questions.get(question)),
          "the same arguments got another rank");
    }
  }

  @Test
  public void ranksAndLimitsUsersWithoutAllocating() {
    Policy policy = open();
    List<Consumer<Rank>> calls = questions(policy);
    for (Load load : loads(policy)) {
      load.leaves().forEach(leaf -> calls.add(unused -> policy.userLimit(leaf, load.total)));
    }
    Rank discard = (major, minor) -> {};
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The first round pays for loading classes, and a later one may meet the compiler's work.
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 4; round++) {
      long allocated = 0;
      for (Consumer<Rank> call : calls) {
        // A policy may rebuild its tables when it first sees a new total.
        call.accept(discard);
        long before = threads.getCurrentThreadAllocatedBytes();
        call.accept(discard);
        allocated += threads.getCurrentThreadAllocatedBytes() - before;
      }
      least = Math.min(least, allocated);
    }
    assertTrue(least < calls.size(), calls.size() + " calls allocated " + least + " bytes");
  }

  @Test
  public void limitsMakeSenseForAClusterOfAnySize() {
    Policy policy = open();
    assertNotNegative(policy.hostWait(), "hostWait()");
    assertNotNegative(policy.rackWait(), "rackWait()");
    policy.preemptionGrace().ifPresent(grace -> assertNotNegative(grace, "preemptionGrace()"));
    assertTrue(policy.maxRunningApplications(USER) >= 0, "maxRunningApplications() is negative");
    for (Load load : loads(policy)) {
      policy.entitle(load.root(), load.total);
      for (Queue queue : load.queues) {
        ceilings(policy, queue, load.total)
            .forEach(
                (limit, ceiling) ->
                    assertTrue(
                        Arrays.stream(ceiling).allMatch(amount -> amount >= 0),
                        limit + " is " + Arrays.toString(ceiling) + load.at(queue)));
      }
      for (Queue leaf : load.leaves()) {
        double limit = policy.userLimit(leaf, load.total);
        assertTrue(limit >= 0, "userLimit() is " + limit + load.at(leaf));
        double weight = policy.userWeight(leaf.path(), USER);
        assertTrue(weight >= 0, "userWeight() is " + weight + load.at(leaf));
        policy
            .preemptAfter(leaf, load.total, leaf.entitlement())
            .ifPresent(wait -> assertNotNegative(wait, "preemptAfter()"));
      }
    }
  }

  @Test
  public void entitlesLeavesToNoMoreMemoryThanThereIs() {
    Policy policy = open();
    for (Load load : loads(policy)) {
      policy.entitle(load.root(), load.total);
      double memory = 0;
      for (Queue queue : load.queues) {
        for (int resource = 0; resource < load.total.size(); resource++) {
          long amount = queue.entitlement().get(resource);
          assertTrue(
              amount >= 0 && amount <= (queue.spec().isLeaf() ? load.total.get(resource) : 0),
              "the entitlement is " + queue.entitlement() + load.at(queue));
        }
        memory += (double) queue.entitlement().get(Amounts.MEMORY);
      }
      // Leaves room for rounding.
      assertTrue(
          memory <= load.total.get(Amounts.MEMORY) * 1.000_001 + load.queues.size() - 1,
          "the entitlements add up to " + memory + " MB" + load.at(load.root()));
    }
  }

  @Test
  public void givesARemedyForEachLimitThatItSets() {
    Policy policy = open();
    Amounts total = amounts(resource -> 1 << 20);
    Amounts needed = amounts(resource -> 1 << 21);
    for (Queue queue : queues(policy).values()) {
      for (Limit limit : limitsSet(policy, queue, total)) {
        assertFalse(
            policy.remedy(limit, queue, USER, needed, total).isBlank(),
            queue.path() + " has the limit " + limit + ", and remedy() says nothing of it");
      }
    }
  }

  private List<Limit> limitsSet(Policy policy, Queue queue, Amounts total) {
    List<Limit> set = new ArrayList<>();
    ceilings(policy, queue, total)
        .forEach(
            (limit, ceiling) -> {
              if (Arrays.stream(ceiling).anyMatch(amount -> amount < total.get(0))) {
                set.add(limit);
              }
            });
    QueueSpec spec = queue.spec();
    Map.of(
            Limit.APPLICATIONS, spec.maxApplications(),
            Limit.USER_APPLICATIONS, spec.maxApplicationsPerUser(),
            Limit.RUNNING_APPLICATIONS, spec.maxRunningApplications(),
            Limit.USER_RUNNING_APPLICATIONS, policy.maxRunningApplications(USER))
        .forEach(
            (limit, count) -> {
              if (count < Integer.MAX_VALUE) {
                set.add(limit);
              }
            });
    if (spec.isLeaf() && policy.userLimit(queue, total) < 1) {
      set.add(Limit.USER);
    }
    if (spec.largestContainer(Amounts.MEMORY) < Long.MAX_VALUE) {
      set.add(Limit.CONTAINER_SIZE);
    }
    return set;
  }

  /** One state of a cluster. */
  private record Load(Amounts total, List<Queue> queues) {
    Queue root() {
      return queues.get(0);
    }

    List<Queue> leaves() {
      return queues.stream().filter(queue -> queue.spec().isLeaf()).toList();
    }

    String at(Queue queue) {
      return " for " + queue.path() + ", using " + queue.used() + " of " + total;
    }
  }

  private List<Load> loads(Policy policy) {
    Random random = new Random(0);
    List<Load> loads = new ArrayList<>();
    for (long size : CLUSTER_SIZES) {
      for (int i = 0; i < LOADS_PER_SIZE; i++) {
        // Now and then the cluster has none of one resource.
        int missing = i == 1 ? resources() - 1 : -1;
        Amounts total = amounts(resource -> resource == missing ? 0 : size);
        Load load = new Load(total, List.copyOf(queues(policy).values()));
        // Use can pass the total, for a moment, when nodes are lost.
        long most = 2 * size / load.leaves().size() + 2;
        for (Queue leaf : load.leaves()) {
          if (i > 0 && random.nextInt(4) > 0) {
            leaf.load(
                amounts(resource -> random.nextLong(most)),
                amounts(resource -> random.nextLong(most)));
          }
        }
        loads.add(load);
      }
    }
    return loads;
  }

  private List<Consumer<Rank>> questions(Policy policy) {
    List<Consumer<Rank>> questions = new ArrayList<>();
    for (Load load : loads(policy)) {
      for (Queue queue : load.queues.subList(1, load.queues.size())) {
        questions.add(rank -> policy.rankQueue(queue, load.total, rank));
      }
      for (Queue leaf : load.leaves()) {
        int number = questions.size();
        ApplicationView application = Views.application(number, number % 5 - 2, leaf, leaf.used());
        questions.add(rank -> policy.rankApplication(application, load.total, rank));
      }
    }
    return questions;
  }

  private static List<Long> answer(Consumer<Rank> question) {
    List<Long> answer = new ArrayList<>();
    question.accept((major, minor) -> Collections.addAll(answer, major, minor));
    assertEquals(2, answer.size(), "a ranking method must call Rank.set() once");
    return answer;
  }

  private Map<Limit, long[]> ceilings(Policy policy, Queue queue, Amounts total) {
    long[] all = unlimited();
    policy.ceiling(queue, total, all);
    if (!queue.spec().isLeaf()) {
      return Map.of(Limit.CEILING, all);
    }
    long[] masters = unlimited();
    policy.masterCeiling(queue, total, queue.entitlement(), masters);
    long[] userMasters = unlimited();
    policy.userMasterCeiling(queue, USER, 1, total, userMasters);
    return Map.of(Limit.CEILING, all, Limit.MASTERS, masters, Limit.USER_MASTERS, userMasters);
  }

  /** A new policy that has taken one submission, and so has a leaf. */
  private Policy open() {
    Policy policy = provider().create(settings());
    policy.queues();
    String placed = policy.place(acceptable());
    assertTrue(
        isLeaf(policy, placed), "place() gave '" + placed + "', which is not a leaf of queues()");
    return policy;
  }

  private boolean isLeaf(Policy policy, String name) {
    return queues(policy).values().stream()
            .filter(queue -> queue.spec().isLeaf())
            .filter(queue -> queue.path().equals(name) || queue.spec().name().equals(name))
            .count()
        == 1;
  }

  private Map<String, Queue> queues(Policy policy) {
    return Views.queues(policy, resources());
  }

  private int resources() {
    return settings().resources().size();
  }

  private Amounts amounts(IntToLongFunction amount) {
    return Views.amounts(IntStream.range(0, resources()).mapToLong(amount).toArray());
  }

  private long[] unlimited() {
    long[] ceiling = new long[resources()];
    Arrays.fill(ceiling, Long.MAX_VALUE);
    return ceiling;
  }

  private static void assertNotNegative(Duration duration, String what) {
    assertFalse(duration.isNegative(), what + " is " + duration);
  }
}
