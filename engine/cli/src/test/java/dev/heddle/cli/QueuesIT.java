package dev.heddle.cli;

import static dev.heddle.cli.LocalCluster.GIGABYTE;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.cli.LocalCluster.Master;
import dev.heddle.cli.Sandbox.Command;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Who goes into which queue, and the changes that an operator makes to queues that are in use. */
class QueuesIT extends LocalClusterTestBase {
  private static final String FAIR =
      "yarn.resourcemanager.scheduler.class=org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler";

  @Test
  void aRefreshIsAllOrNothingAndSaysWhatItDidNotApply() throws Exception {
    cluster.start(twoQueues());
    cluster.addNode(4096);
    Master master = cluster.master("b");
    JsonObject before = queues();

    cluster.set(CAPACITY + "root.a.state=STOPPED", CAPACITY + "root.b.capacity=half");
    Path file = cluster.conf.resolve("capacity-scheduler.xml");
    int line = Files.readAllLines(file).indexOf("    <name>" + CAPACITY + "root.b.capacity</name>");
    Command refused = box.onCluster("queue", "refresh");
    refused.isRefused(2, "nothing has changed", "root.b.capacity", "half");
    assertThat(refused.err())
        .containsPattern(
            "capacity-scheduler.xml:(%d|%d|%d)\\b".formatted(line, line + 1, line + 2));
    Files.writeString(file, "<configuration>\n<property>\n</configuration>");
    assertThatThrownBy(cluster::refresh)
        .hasMessageContainingAll("nothing has changed", "capacity-scheduler.xml:3");
    cluster.set(
        CAPACITY + "root.queues=a",
        CAPACITY + "root.a.capacity=100",
        CAPACITY + "root.b.capacity=");
    assertThatThrownBy(cluster::refresh).hasMessageContainingAll("nothing has changed", "root.b");
    assertThat(queues()).hasToString(before.toString());

    cluster.set(
        twoQueues("yarn.scheduler.maximum-allocation-mb=2048", CAPACITY + "root.a.capcity=1"));
    assertThat(box.onCluster("queue", "refresh").exits(0).err())
        .contains("maximum-allocation-mb has changed", "root.a.capcity");
    assertThatThrownBy(() -> cluster.master("a")).hasMessageContaining("stopped");
    master.obtain(ResourceRequest.of(Resource.of(3072, 1), 1));
    assertThat(box.onCluster("queue", "status", "b").exits(0).out())
        .contains("root.b", "50.0%", "memory:3072");
    JsonObject tree =
        cluster.http.get(
            "/ws/v1/cluster/scheduler", json -> json.object("scheduler").object("schedulerInfo"));
    assertThat(tree.object("queues").objects("queue"))
        .extracting(
            queue ->
                queue.string("queueName")
                    + " "
                    + queue.string("state")
                    + " "
                    + queue.doubleValue("usedCapacity", -1))
        .containsExactly("a STOPPED 0.0", "b RUNNING 150.0");
  }

  @Test
  void hadoopsClassNameSelectsTheFairPolicyWithItsRulesAndRounding() throws Exception {
    Files.writeString(
        cluster.conf.resolve("fair-scheduler.xml"),
        """
        <allocations>
          <queue name="small"><maxResources>1024 mb, 4 vcores</maxResources></queue>
          <queuePlacementPolicy>
            <rule name="specified" create="false"/>
            <rule name="primaryGroup"/>
          </queuePlacementPolicy>
        </allocations>
        """);
    cluster.start(
        FAIR,
        "yarn.scheduler.minimum-allocation-mb=256",
        "hadoop.user.group.static.mapping.overrides=ada=maths,ops");
    cluster.addNode(4096);
    ApplicationId ada = cluster.submitAs("ada", cluster.application().unmanaged(true));
    assertThat(cluster.client.report(ada).queue()).isEqualTo("root.maths");
    String group = box.start(List.of("id", "-gn")).end().out().strip();
    assertThat(cluster.client.report(cluster.master("").id).queue())
        .isEqualTo("root." + group.replace(".", "_dot_"));

    Master small = cluster.master("small");
    small.client.request(ResourceRequest.of(Resource.of(300, 1), 2));
    cluster.awaitWhy(small.id, "root.small may hold 1024 MB", "maxResources");
    soon().until(() -> small.granted.size() == 1);
    assertThat(small.granted.get(0).resource().memoryMb()).isEqualTo(1024);
    assertThat(box.onCluster("queue", "list").exits(0).out())
        .contains("root.maths")
        .containsPattern("root.small .* 1024 +1024 +1024 +1024");
  }

  @Test
  void aMoveAndAPriorityChangeWhoIsServed() throws Exception {
    cluster.start(
        twoQueues(
            CAPACITY + "root.a.maximum-capacity=50", "yarn.cluster.max-application-priority=5"));
    cluster.addNode(2048);
    Master early = cluster.master("a");
    early.client.request(ResourceRequest.of(GIGABYTE, 3));
    cluster.awaitWhy(early.id, "root.a may hold 1024 MB");
    assertThat(box.onCluster("app", "move", early.id.toString(), "b").exits(0).lines())
        .containsExactly("root.b");
    soon().until(() -> early.granted.size() == 2);

    Master late = cluster.master("b");
    late.client.request(ResourceRequest.of(GIGABYTE, 1));
    cluster.awaitWhy(late.id, "It waits for 1 container");
    Command raised = box.onCluster("app", "priority", late.id.toString(), "9").exits(0);
    assertThat(raised.lines()).containsExactly("5");
    assertThat(raised.err()).contains("9 into 5");
    early.client.release(early.granted.get(0).id());
    soon().until(() -> late.granted.size() == 1);
    assertThat(early.granted).hasSize(2);
    assertThat(cluster.client.report(late.id).priority()).isEqualTo(5);
    assertThat(cluster.client.report(early.id).queue()).isEqualTo("root.b");

    assertThatThrownBy(() -> cluster.client.move(late.id, "nowhere"))
        .hasMessageContaining("nowhere");
    cluster.client.kill(late.id);
    assertThatThrownBy(() -> cluster.client.move(late.id, "a")).hasMessageContaining("has ended");
  }

  @Test
  void accessListsAndAQueuesMaximumAreHeld() {
    cluster.start(
        twoQueues(
            "yarn.acl.enable=true",
            "hadoop.user.group.static.mapping.overrides=ada=maths;olga=ops;bob=",
            CAPACITY + "root.acl_submit_applications=nobody",
            CAPACITY + "root.acl_administer_queue=nobody",
            CAPACITY + "root.a.acl_submit_applications=nobody maths",
            CAPACITY + "root.a.acl_administer_queue=nobody ops",
            CAPACITY + "root.a.maximum-allocation-mb=2048"));
    assertThatThrownBy(
            () -> cluster.submitAs("bob", cluster.application().queue("a").unmanaged(true)))
        .hasMessageContainingAll("access list", "bob");
    assertThatThrownBy(
            () ->
                cluster.submitAs(
                    "ada",
                    cluster
                        .application()
                        .queue("a")
                        .masterResource(Resource.of(3000, 1))
                        .masterLaunch(LaunchContext.of("true"))))
        .hasMessageContainingAll("3000", "2048", "root.a");
    ApplicationId id = cluster.submitAs("ada", cluster.application().queue("a").unmanaged(true));

    JsonObject body = JsonObject.of("state", "KILLED").put("queue", "b").put("priority", 1);
    String path = ClusterAccess.APPS + "/" + id;
    for (String route : List.of("state", "queue", "priority")) {
      assertThatThrownBy(
              () -> cluster.http.put(path + "/" + route + "?user.name=bob", body, json -> json))
          .isInstanceOfSatisfying(
              HeddleException.class, e -> assertThat(e.kind()).isEqualTo(Kind.FORBIDDEN))
          .hasMessageContainingAll("bob may not", "root.a");
    }
    assertThatThrownBy(() -> cluster.http.put(path + "/queue?user.name=ada", body, json -> json))
        .hasMessageContainingAll("access list", "root.b");
    cluster.http.put(path + "/state?user.name=olga", body, json -> json);
    assertThat(cluster.client.report(id).state()).isEqualTo(ApplicationState.KILLED);
  }

  private JsonObject queues() {
    return cluster.http.get("/ws/v1/cluster/queues", json -> json);
  }
}
