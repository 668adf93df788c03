package dev.heddle.spi.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.PolicyContract;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Each check fails for a policy with the fault that it looks for, and no other check does. */
class PolicyContractTest {
  /** None of these policies is in a services file. */
  private static final String UNREGISTERED = "isRegisteredAsAService";

  private static class Sound implements Policy {
    @Override
    public QueueSpec queues() {
      return QueueSpec.parent("root", List.of(QueueSpec.leaf("default"), QueueSpec.leaf("other")));
    }

    @Override
    public void rankQueue(QueueView queue, Amounts total, Rank rank) {
      rank.set(queue.used().get(Amounts.MEMORY), 0);
    }

    @Override
    public void rankApplication(ApplicationView application, Amounts total, Rank rank) {
      rank.set(0, application.number());
    }
  }

  @Test
  void aSoundPolicyPasses() throws Exception {
    assertFails(Sound::new);
  }

  @Test
  void aMisnamedRoot() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public QueueSpec queues() {
                return QueueSpec.parent("top", super.queues().children());
              }
            },
        "hasASteadyTreeUnderRoot");
  }

  @Test
  void aQueueThatIsNamedButNotMade() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public String place(Submission submission) {
                return submission.queue().map(name -> "root." + name).orElse("default");
              }

              @Override
              public boolean reopen(String path) {
                return true;
              }
            },
        "placesInALeafOrRejects",
        "reopensOnlyWhatItThenHas");
  }

  @Test
  void aRankThatRemembers() throws Exception {
    assertFails(
        () ->
            new Sound() {
              private long turn;

              @Override
              public void rankQueue(QueueView queue, Amounts total, Rank rank) {
                rank.set(turn++, 0);
              }
            },
        "ranksDependOnlyOnTheArguments");
  }

  @Test
  void aRankThatAllocates() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public void rankQueue(QueueView queue, Amounts total, Rank rank) {
                rank.set(queue.path().split("\\.", -1).length, 0);
              }
            },
        "ranksAndLimitsUsersWithoutAllocating");
  }

  @Test
  void aLimitThatIsNotANumberInAnEmptyCluster() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public double userLimit(LeafView leaf, Amounts total) {
                return 1 + (double) leaf.used().get(0) / total.get(0);
              }
            },
        "limitsMakeSenseForAClusterOfAnySize");
  }

  @Test
  void theWholeClusterPromisedTwice() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public void entitle(QueueDemand root, Amounts total) {
                root.children().forEach(leaf -> leaf.entitle(0, total.get(0)));
              }
            },
        "entitlesLeavesToNoMoreMemoryThanThereIs");
  }

  @Test
  void aCeilingWithNoRemedy() throws Exception {
    assertFails(
        () ->
            new Sound() {
              @Override
              public void ceiling(QueueView queue, Amounts total, long[] ceiling) {
                ceiling[0] = total.get(0) / 2;
              }
            },
        "givesARemedyForEachLimitThatItSets");
  }

  private static void assertFails(Supplier<Policy> policies, String... checks) throws Exception {
    PolicyProvider provider =
        new PolicyProvider() {
          @Override
          public String name() {
            return "faulty";
          }

          @Override
          public Policy create(PluginSettings settings) {
            return policies.get();
          }
        };
    PolicyContract contract =
        new PolicyContract() {
          @Override
          protected PolicyProvider provider() {
            return provider;
          }
        };
    List<String> failed = new ArrayList<>();
    for (Method check : PolicyContract.class.getMethods()) {
      try {
        if (check.isAnnotationPresent(Test.class)) {
          check.invoke(contract);
        }
      } catch (InvocationTargetException e) {
        assertThat(e.getCause()).isInstanceOf(AssertionError.class);
        failed.add(check.getName());
      }
    }
    List<String> expected = new ArrayList<>(Arrays.asList(checks));
    expected.add(UNREGISTERED);
    assertThat(failed).containsExactlyInAnyOrderElementsOf(expected);
  }
}
