package dev.heddle.core;

import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.Rank;
import dev.heddle.spi.policy.RejectedException;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The policy, behind a guard. Once it has thrown it is not asked to rank or limit again:
 * applications go in order of submission, under the limits last given.
 */
final class Advice implements Rank {
  /** The resources that limit anything. */
  final int[] counted;

  /** Those of them that are neither memory nor vcores. */
  final int[] countedOthers;

  final boolean countsVcores;

  // The rank last asked for.
  long major;
  long minor;

  long hostWait;
  long rackWait;
  boolean packs;

  /** {@link Timeouts#NEVER} when preemption is off. */
  long preemptionGrace;

  boolean failed;
  private final State state;
  private Policy policy;

  Advice(State state, Policy policy) {
    this.state = state;
    this.policy = policy;
    this.counted = countedBy(policy);
    this.countedOthers = Arrays.stream(counted).filter(type -> type >= Vector.OTHERS).toArray();
    this.countsVcores = counts(Vector.VCORES);
    install(policy);
  }

  int[] countedBy(Policy other) {
    return IntStream.range(0, state.types)
        .filter(type -> type == 0 || other.counts(type))
        .toArray();
  }

  boolean counts(int type) {
    return Arrays.binarySearch(counted, type) >= 0;
  }

  /** Changes nothing if the policy throws. */
  void install(Policy next) {
    long hosts = next.hostWait().toMillis();
    long racks = next.rackWait().toMillis();
    long grace = next.preemptionGrace().map(Duration::toMillis).orElse(Timeouts.NEVER);
    packs = next.packs();
    hostWait = hosts;
    rackWait = racks;
    preemptionGrace = Math.max(0, grace);
    policy = next;
    failed = false;
  }

  @Override
  public void set(long major, long minor) {
    this.major = major;
    this.minor = minor;
  }

  void rank(Claim claim) {
    set(0, claim.number());
    if (!failed) {
      try {
        policy.rankApplication(claim, claim.partition.totals, this);
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        fail(e);
      }
    }
  }

  /** For a policy that has not failed. */
  void rank(QueueShare queue) {
    if (!queue.ranked) {
      set(0, 0);
      try {
        policy.rankQueue(queue, queue.partition.totals, this);
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        fail(e);
      }
      queue.major = major;
      queue.minor = minor;
      queue.ranked = true;
    }
    set(queue.major, queue.minor);
  }

  double userLimit(QueueShare leaf) {
    if (!failed) {
      try {
        double limit = policy.userLimit(leaf, leaf.partition.totals);
        return limit >= 0 ? limit : 0;
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        fail(e);
      }
    }
    return leaf.userLimit;
  }

  double userWeight(Queue leaf, String user) {
    double weight = ask(policy -> policy.userWeight(leaf.path, user), 1.0);
    return weight >= 1e-6 ? Math.min(weight, 1e6) : 1e-6;
  }

  /** Has the policy fill in a ceiling. Returns null for none, or the last one if it has failed. */
  long @Nullable [] ceiling(long @Nullable [] last, BiConsumer<Policy, long[]> question) {
    long[] answer = new long[state.types];
    Arrays.fill(answer, Long.MAX_VALUE);
    if (!tell(policy -> question.accept(policy, answer))) {
      return last;
    }
    long[] ceiling = new long[state.types];
    Arrays.fill(ceiling, Long.MAX_VALUE);
    boolean limited = false;
    for (int type : counted) {
      ceiling[type] = Math.max(0, answer[type]);
      limited |= ceiling[type] != Long.MAX_VALUE;
    }
    return limited ? ceiling : null;
  }

  /** Returns whether the policy is still sound afterwards. */
  boolean tell(Consumer<Policy> call) {
    return ask(
        policy -> {
          call.accept(policy);
          return true;
        },
        false);
  }

  <T> T ask(Function<Policy, T> question, T fallback) {
    if (!failed) {
      try {
        T answer = question.apply(policy);
        return answer == null ? fallback : answer;
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
        fail(e);
      }
    }
    return fallback;
  }

  /** Asks about one caller's request. A throw refuses that request, and nothing more. */
  <T> T decide(Function<Policy, T> question) {
    return decide(policy, question);
  }

  static <T> T decide(Policy policy, Function<Policy, T> question) {
    T answer;
    try {
      answer = question.apply(policy);
    } catch (RejectedException | RefusedException e) {
      throw new RefusedException(String.valueOf(e.getMessage()));
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      throw new RefusedException("the policy " + policy.getClass().getName() + " threw " + e);
    }
    if (answer == null) {
      throw new RefusedException("the policy " + policy.getClass().getName() + " gave no answer");
    }
    return answer;
  }

  void fail(Throwable cause) {
    failed = true;
    preemptionGrace = Timeouts.NEVER;
    state.renewal.invalidate();
    state.listener.policyFailed(cause);
  }
}
