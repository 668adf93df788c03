package dev.heddle.policies.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Caller;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.RejectedException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacingTest {
  private static final String TREE =
      """
      root.queues=default,ops,users,teams
      root.default.capacity=1w;root.ops.capacity=1w;root.users.capacity=1w;root.teams.capacity=1w
      root.users.auto-create-child-queue.enabled=true
      root.users.leaf-queue-template.capacity=60
      root.teams.auto-queue-creation-v2.enabled=true
      root.teams.*.auto-queue-creation-v2.leaf-template.maximum-applications=3
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "u:bob:ops | '' | root.default",
        "u:bob:default,g:ops:ops | default | root.ops",
        "u:%user:users.%user | '' | root.users.a_dot_n",
        "u:%user:users.%user | ops | root.ops",
        "u:%user:users.%user;queue-mappings-override.enable=true | ops | root.users.a_dot_n",
        "u:%user:%secondary_group | '' | root.ops",
        "u:%user:%primary_group,g:ops:ops | '' | root.default",
        "u:%user:root.teams.%primary_group.%user | '' | root.teams.dev.a_dot_n",
        ";yarn.scheduler.queue-placement-rules.app-name=job:teams.%application | '' | root.teams.job"
      })
  void legacyMappings(String mappings, String named, String expected) {
    Policy policy = Lines.policy(TREE + "queue-mappings=" + mappings);
    assertThat(policy.place(Views.submission(named, "a.n", "dev", "x", "ops"))).isEqualTo(expected);
    assertThat(Views.queues(policy, 2).get(expected).spec().isLeaf()).isTrue();
  }

  @Test
  void jsonRulesSkipRejectAndMoveTheDefault() {
    String rules =
        """
        {"rules": [
         {"type": "user", "matches": "eve", "policy": "reject"},
         {"type": "group", "matches": "ops", "policy": "setDefaultQueue", "value": "ops"},
         {"type": "user", "matches": "*", "policy": "specified", "create": false},
         {"type": "user", "matches": "*", "policy": "user", "parentQueue": "root.teams",
          "create": false, "fallbackResult": "placeDefault"}]}
        """;
    Policy policy =
        Lines.policy(
            TREE
                + "queue-mappings-override.enable=true;mapping-rule-format=json;mapping-rule-json="
                + rules.replace('\n', ' '));
    assertThat(policy.place(Views.submission("ops", "ann"))).isEqualTo("root.ops");
    assertThat(policy.place(Views.submission("teams.new", "ann"))).isEqualTo("root.default");
    assertThat(policy.place(Views.submission("", "ann", "ops"))).isEqualTo("root.ops");
    assertThatThrownBy(() -> policy.place(Views.submission("", "eve")))
        .hasMessageContaining("rule 1");
  }

  @Test
  void aJsonRuleThatSaysNotToCreateIsNeverReadAsTheOpposite() {
    String settings =
        TREE
            + """
            mapping-rule-format=json;mapping-rule-json={"rules": [{"type": "user", "matches": "*", \
            "policy": "user", "parentQueue": "root.teams", "create": "%s"}]}\
            """;
    Policy policy = Lines.policy(settings.replace("%s", "False"));
    assertThat(policy.place(Views.submission("", "newcomer"))).isEqualTo("root.default");
    assertThatThrownBy(() -> Lines.policy(settings.replace("%s", "no")))
        .hasMessageContainingAll("rule 1's create", "true or false");
  }

  @Test
  void createdQueuesTakeTheirTemplatesAndShareTheirParent() {
    Policy policy = Lines.policy(TREE);
    List.of("root.users.a", "root.users.b", "root.teams.x.y", "root.teams.z")
        .forEach(path -> assertThat(policy.reopen(path)).isTrue());
    var queues = Views.queues(policy, 2);
    assertThat(queues.get("root.users.a").spec().guaranteedShare()).hasValue(0.125);
    assertThat(queues.get("root.teams.x.y").spec().guaranteedShare()).hasValue(0.125);
    assertThat(queues.get("root.teams.x.y").spec().maxApplications()).isEqualTo(3);
    assertThat(
            List.of(
                "root.users.c.d",
                "root.teams.p.q.r",
                "root.teams.z.w",
                "root.teams.x",
                "root.new",
                "root.teams.a b",
                "root.teams."))
        .noneMatch(policy::reopen);
  }

  @ParameterizedTest
  @CsvSource({"max-queues=1, max-queues", "fail-on-exceeding-parent-capacity=true, all given out"})
  void creationIsBounded(String setting, String message) {
    Policy policy = Lines.policy(TREE + "root.users.auto-create-child-queue." + setting);
    policy.place(Views.submission("users.a", "ann"));
    assertThatThrownBy(() -> policy.place(Views.submission("users.b", "ann")))
        .isInstanceOf(RejectedException.class)
        .hasMessageContaining(message);
  }

  @Test
  void accessListsHoldOnlyWhenSwitchedOn() {
    String lists =
        TREE
            + "root.acl_submit_applications=yarn;root.acl_administer_queue=boss;root.ops.acl_submit_applications= ops;";
    Caller ann = Views.submission("", "ann", "ops");
    assertThat(Lines.policy(lists).permits("root.default", ann, Access.SUBMIT)).isTrue();
    Policy policy = Lines.policy(lists + "yarn.acl.enable=true");
    assertThat(policy.permits("root.default", ann, Access.SUBMIT)).isFalse();
    assertThat(policy.permits("root.ops", ann, Access.SUBMIT)).isTrue();
    assertThat(policy.permits("root.ops", ann, Access.ADMINISTER)).isFalse();
    assertThat(policy.permits("root.ops", Views.submission("", "boss"), Access.SUBMIT)).isTrue();
    assertThatThrownBy(() -> policy.place(Views.submission("teams.x", "ann")))
        .hasMessageContaining("may not submit");
    assertThat(Views.queues(policy, 2)).doesNotContainKey("root.teams.x");
  }

  @Test
  void prioritiesHaveADefaultAndAMaximum() {
    Policy policy =
        Lines.policy(
            TREE
                + "yarn.acl.enable=true;yarn.cluster.max-application-priority=9;root.default.default-application-priority=4;"
                + "root.ops.acl_application_max_priority=[user=ann max_priority=5 default_priority=2]");
    Caller ann = Views.submission("", "ann");
    assertThat(IntStream.of(0, 1, 20).map(asked -> policy.priority("root.default", ann, asked)))
        .containsExactly(4, 1, 9);
    assertThat(IntStream.of(0, 1, 20).map(asked -> policy.priority("root.ops", ann, asked)))
        .containsExactly(2, 1, 5);
  }
}
