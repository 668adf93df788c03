package dev.heddle.policies.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingTest {
  private static final String TWO = "root.queues=a,b;root.a.capacity=75;root.b.capacity=25;";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "root.b.capacity=30 | add up to 105, not 100: a 75, b 30",
        "root.b.capacity=25d | \"25d\" is not a number from 0 to 100",
        "root.b.maximum-capacity=2w | not a weight",
        "root.b.capacity=[memory=4GB] | \"GB\" is not a unit",
        "root.b.capacity=[memory=4 | is not a list",
        "root.b.ordering-policy=lifo | must be fifo or fair",
        "root.b.queues=c.d | has a dot in it",
        "root.b.queues=c,d | add up to 0",
        "root.b.accessible-node-labels=x;root.b.default-node-label-expression=y | is not among",
        "root.a.accessible-node-labels.x.capacity=40 | for the label x add up to 40",
        "queue-mappings=u:ann:c | there is no queue named \"c\"",
        "queue-mappings=ann:a | must be u:<user>:<queue>",
        "mapping-rule-format=json;mapping-rule-json={ | cannot read the JSON",
        "root.b.auto-create-child-queue.enabled=true;root.b.leaf-queue-template.capacity=x | leaf-queue-template.capacity",
        "heddle.scheduler.placement=tight | spread or pack"
      })
  void aMistakeIsNamedOnce(String setting, String message) {
    assertThatThrownBy(() -> Lines.policy(TWO + setting))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageContaining(message)
        .hasNoSuppressedExceptions();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "root.ordering-policy=fifo | this is a parent",
        "root.capacity=90 | the root always has 100",
        "root.b.capacity=1w | mix amounts, percentages or weights",
        "root.a.maximum-capacity=50 | below the queue's capacity",
        "root.state=STOPPED;root.a.state=RUNNING | stopped all the same",
        "root.a.maximum-allocation=memory-mb=9G | 8192, is lower",
        "maximum-am-resource-percent=50 | is a fraction"
      })
  void whatIsClearButOddIsReadWithAWarning(String setting, String warning) {
    Lines lines = new Lines(TWO + setting);
    new CapacityProvider().create(lines);
    assertThat(lines.warnings).singleElement().asString().contains(warning);
  }

  @Test
  void keysWithNoEffectAreLeftUnread() {
    Lines lines =
        new Lines(
            TWO
                + "root.user-limit-factor=2;root.c.capacity=1;root.a.maximum-application-lifetime=5;"
                + "root.b.auto-queue-creation-v2.enabled=true;root.b.ann.capacity=2w;"
                + "root.b.*.auto-queue-creation-v2.leaf-template.capacity=2w");
    new CapacityProvider().create(lines);
    assertThat(lines.unread())
        .map(key -> key.substring(Source.PREFIX.length()))
        .containsExactlyInAnyOrder(
            "root.user-limit-factor", "root.c.capacity", "root.a.maximum-application-lifetime");
  }

  @Test
  void limitsAreInheritedOrSharedOut() {
    QueueSpec leaf =
        Views.queues(
                Lines.policy(
                    TWO
                        + "root.b.queues=c;root.b.maximum-allocation-mb=2048;root.b.disable_preemption=true;"
                        + "root.b.accessible-node-labels=gpu;root.b.default-node-label-expression=gpu;"
                        + "root.b.c.minimum-user-limit-percent=10;root.b.c.user-limit-factor=2;max-parallel-apps=7"),
                2)
            .get("root.b.c")
            .spec();
    assertThat(leaf.guaranteedShare()).hasValue(0.25);
    assertThat(leaf.largestContainer(Amounts.MEMORY)).isEqualTo(2048);
    assertThat(leaf.isPreemptable()).isFalse();
    assertThat(leaf.labels()).containsExactly("gpu");
    assertThat(leaf.defaultLabel()).isEqualTo("gpu");
    assertThat(leaf.maxApplications()).isEqualTo(2500);
    assertThat(leaf.maxApplicationsPerUser()).isEqualTo(500);
    assertThat(leaf.maxRunningApplications()).isEqualTo(7);
  }

  @Test
  void vcoresCountWithNoSettingsOrWithTheDominantCalculator() {
    assertThat(Lines.policy("").counts(Amounts.VCORES)).isTrue();
    assertThat(Lines.policy(TWO).counts(Amounts.VCORES)).isFalse();
    assertThat(Lines.policy(TWO).counts(2)).isTrue();
    assertThat(
            Lines.policy("resource-calculator=a.DominantResourceCalculator").counts(Amounts.VCORES))
        .isTrue();
  }

  @Test
  void missedOpportunitiesBecomeTime() {
    Policy policy = Lines.policy("node-locality-delay=10;rack-locality-additional-delay=400");
    assertThat(policy.hostWait()).hasMillis(250);
    assertThat(policy.rackWait()).hasMillis(1000);
    assertThat(Lines.policy("node-locality-delay=-1").hostWait()).isZero();
  }
}
