package dev.heddle.policies.fair;

import static dev.heddle.spi.contract.Views.submission;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.RejectedException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlacementRulesTest {
  private static final String QUEUES =
      """
      <queue name="ops"/>
      <queue name="staff" type="parent"><maxChildResources>10%</maxChildResources>
        <queue name="boss"/></queue>
      """;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          <rule name='specified'/>                   | x.y        | root.x.y
          <rule name='specified'/>                   | root.ops   | root.ops
          <rule name='specified'/>                   | default    | root.rest
          <rule name='specified' create='false'/>    | staff.boss | root.staff.boss
          <rule name='specified' create='false'/>    | boss       | root.rest
          <rule name='user'/>                        | ops        | root.a_dot_b
          <rule name='user' create='false'/>         | ``         | root.rest
          <rule name='nestedUserQueue'><rule name='primaryGroup' create='false'/></rule> | `` | root.staff.a_dot_b
          <rule name='nestedUserQueue'><rule name='default' queue='new'/></rule>   | `` | root.new.a_dot_b
          <rule name='nestedUserQueue'><rule name='default' queue='ops'/></rule>   | `` | root.rest
          <rule name='nestedUserQueue' create='false'><rule name='primaryGroup'/></rule> | `` | root.rest
          <rule name='primaryGroup'><rule name='user'/></rule>                     | `` | root.a_dot_b.staff
          <rule name='secondaryGroupExistingQueue'><rule name='primaryGroup'/></rule> | `` | root.staff.boss
          <rule name='default'/>                     | ops        | root.default
          <rule name='default' create='false'/>      | ``         | root.rest
          """)
  void theFirstRuleThatAppliesChooses(String rule, String named, String expected) {
    Policy policy = policy(rule + "<rule name='default' queue='rest'/>");
    assertThat(policy.place(submission(named, "a.b", "staff", "boss"))).isEqualTo(expected);
    assertThat(Views.queues(policy, 2).get(expected).spec().isLeaf()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          <rule name='specified'/>                                     | staff | is a parent queue
          <rule name='specified'/>                                     | ops.x | root.ops is a leaf
          <rule name='specified'/>                                     | a..b  | cannot name a queue
          <rule name='specified' create='false'/><rule name='reject'/> | typo  | "root.typo" is not declared
          <rule name='reject'/><rule name='default'/>                  | ops   | no rule lets root.ops
          <rule name='specified'/>                                     | ``    | name one
          <rule name='primaryGroup'/>                                  | ``    | has none
          """)
  void rejectionsGiveTheirReason(String rules, String named, String reason) {
    assertThatThrownBy(() -> policy(rules).place(submission(named, "ann")))
        .isInstanceOf(RejectedException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource({
    "true,true,new,root.new",
    "true,true,'',root.ann",
    "true,false,'',root.default",
    "false,true,new,root.default",
    "false,true,ops,root.ops"
  })
  void twoKeysStandInForMissingRules(String undeclared, String byUser, String named, String path) {
    Policy policy =
        new Site(folder)
            .set("allow-undeclared-pools", undeclared)
            .set("user-as-default-queue", byUser)
            .policy(QUEUES);
    assertThat(policy.place(submission(named, "ann"))).isEqualTo(path);
  }

  @Test
  void aCreatedQueueDoesNotCountAsDeclared() {
    Policy policy = policy("<rule name='specified' create='false'/><rule name='user'/>");
    policy.place(submission("", "ann"));
    assertThat(policy.place(submission("ann", "bob"))).isEqualTo("root.bob");
  }

  @Test
  void onlyCreatedChildrenTakeTheirParentsChildMaximum() {
    Policy policy = policy("<rule name='specified'/>");
    policy.place(submission("staff.new", "ann"));
    assertThat(AllocationFileTest.ceiling(policy, "root.staff.new", 100, 10)).isEqualTo("10 1");
    assertThat(AllocationFileTest.ceiling(policy, "root.staff.boss", 100, 10)).isEqualTo("- -");
  }

  @Test
  void aRefreshKeepsWhatTheRulesCouldHaveMade() {
    Policy policy =
        policy(
            """
            <rule name="specified" create="false"/>
            <rule name="nestedUserQueue"><rule name="primaryGroup" create="false"/></rule>
            <rule name="default"/>
            """);
    assertThat(policy.reopen("root.staff.ann")).isTrue();
    assertThat(policy.reopen("root.default")).isTrue();
    assertThat(policy.reopen("root.gone")).isFalse();
    assertThat(policy.reopen("root.gone.ann")).isFalse();
    assertThat(policy.reopen("root.ops.ann")).isFalse();
    assertThat(Views.queues(policy, 2)).containsKeys("root.staff.ann", "root.default").hasSize(6);
  }

  @Test
  void createdQueuesHaveALimit() {
    Policy policy = policy("<rule name='user'/>");
    for (int user = 0; user < QueueTree.MAX_CREATED; user++) {
      policy.place(submission("", "u" + user));
    }
    assertThatThrownBy(() -> policy.place(submission("", "late"))).hasMessageContaining("10000");
    assertThat(policy.place(submission("", "u7"))).isEqualTo("root.u7");
  }

  @Test
  void accessIsInheritedAndAStrangerLeavesNoQueueBehind() {
    Site site =
        new Site(folder)
            .allocations(
                """
                <queue name="root"><aclSubmitApps> </aclSubmitApps>
                  <aclAdministerApps>admin</aclAdministerApps>
                  <queue name="a"><aclSubmitApps> staff</aclSubmitApps>
                    <queue name="x"><aclSubmitApps>ann,bob </aclSubmitApps></queue></queue></queue>
                """);
    Policy policy = site.policy();
    assertThat(policy.permits("root.a.x", submission("", "bob"), Access.SUBMIT)).isTrue();
    assertThat(policy.permits("root.a.x", submission("", "c", "staff"), Access.SUBMIT)).isTrue();
    assertThat(policy.permits("root.a.x", submission("", "admin"), Access.SUBMIT)).isTrue();
    assertThat(policy.permits("root.a.x", submission("", "staff"), Access.SUBMIT)).isFalse();
    assertThatThrownBy(() -> policy.place(submission("a.new", "bob")))
        .hasMessageContaining("<aclSubmitApps> of root.a");
    assertThat(Views.queues(policy, 2)).hasSize(3);

    assertThat(policy.permits("root.a.x", submission("", "bob"), Access.ADMINISTER)).isTrue();
    Policy guarded = site.set(".yarn.acl.enable", "true").policy();
    assertThat(guarded.permits("root.a.x", submission("", "bob"), Access.ADMINISTER)).isFalse();
    assertThat(guarded.permits("root.a.x", submission("", "admin"), Access.ADMINISTER)).isTrue();
  }

  private Policy policy(String rules) {
    return new Site(folder)
        .policy(QUEUES + "<queuePlacementPolicy>" + rules + "</queuePlacementPolicy>");
  }
}
