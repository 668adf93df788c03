package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.APPS;
import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What tools written for YARN's REST API rely on. */
class YarnRoutesTest extends ClusterTestBase {
  @Test
  void applicationsAreFiltered() {
    start();
    ApplicationId one = cluster.submit(cluster.managed().name("one").applicationType("SPARK"));
    ApplicationId two = cluster.submit(cluster.managed().name("two").tags(Set.of("nightly")));
    ApplicationId three = cluster.submit(cluster.managed().applicationType("spark"));
    cluster.kill(three);
    long ended = cluster.report(three).finishTime();

    assertThat(list("applicationTypes=Spark,tez")).containsExactly(one, three);
    assertThat(list("applicationTypes=spark&states=ACCEPTED")).containsExactly(one);
    assertThat(list("applicationTags=other,NIGHTLY")).containsExactly(two);
    assertThat(list("name=two")).containsExactly(two);
    assertThat(list("finalStatus=killed")).containsExactly(three);
    assertThat(list("user=ada&queue=default&limit=2")).containsExactly(two, three);
    assertThat(list("queue=root.default&deSelects=resourceRequests")).hasSize(3);
    assertThat(list("user=bob")).isEmpty();
    assertThat(list("queue=def")).isEmpty();
    assertThat(list("finishedTimeBegin=" + ended)).containsExactly(three);
    assertThat(list("startedTimeBegin=" + (ended + 1))).isEmpty();
    assertThat(list("startedTimeEnd=" + ended)).hasSize(3);
    assertRefused(() -> list("limit=0"), Kind.INVALID, "limit");
    assertRefused(() -> list("finalStatus=GOOD"), Kind.INVALID, "GOOD", "SUCCEEDED");
    assertRefused(
        () -> list("startedTimeBegin=2&startedTimeEnd=1"), Kind.INVALID, "startedTimeEnd");

    assertThat(
            get("appstatistics?states=accepted,killed&applicationTypes=spark")
                .object("appStatInfo")
                .objects("statItem", item -> item.string("state") + " " + item.string("count")))
        .containsExactly("ACCEPTED 1", "KILLED 1");
  }

  @Test
  void aSubmissionThatCouldNotBeStoredIsRefused() {
    LaunchContext vast =
        LaunchContext.builder().command("x").environment("A", "\u0001".repeat(3 << 20)).build();
    Submission submission = Submission.builder(new ApplicationId(1, 1)).masterLaunch(vast).build();
    assertRefused(() -> ClusterService.checkSize(submission), Kind.TOO_LARGE, "16 MiB");
  }

  @Test
  void metricsCountWhatIsHeldWhatWaitsAndWhatIsForgotten() {
    start(ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(), "1");
    cluster.kill(cluster.submit(cluster.managed()));
    cluster.kill(cluster.submit(cluster.managed()));
    cluster.addNode(3072);
    FakeMaster master = cluster.runUnmanaged();
    master.allocate(FakeMaster.anywhere(5));
    master.nextGrant();
    master.nextGrant();
    master.nextGrant();

    assertThat(get("metrics").object("clusterMetrics").fields())
        .containsEntry("appsSubmitted", 3)
        .containsEntry("appsKilled", 2)
        .containsEntry("appsRunning", 1)
        .containsEntry("activeNodes", 1)
        .containsEntry("totalMB", 3072)
        .containsEntry("allocatedMB", 3072)
        .containsEntry("availableMB", 0)
        .containsEntry("containersAllocated", 3)
        .containsEntry("containersPending", 2)
        .containsEntry("pendingMB", 2048);
    String container = master.container(2).toString();
    assertThat(
            get("apps/%s/appattempts/%s/containers/%s"
                    .formatted(master.id(), master.attempt, container))
                .string("containerId"))
        .isEqualTo(container);
  }

  @Test
  void aUserNameAloneOpensNothingByDefault() {
    start();
    assertRefused(
        () -> cluster.caller(null).get(APPS + "?user.name=ada", json -> json),
        Kind.UNAUTHORIZED,
        "credential");
  }

  private JsonObject get(String route) {
    return cluster.http.get("/ws/v1/cluster/" + route, json -> json);
  }

  private List<ApplicationId> list(String query) {
    return ReportJson.readApplications(get("apps?" + query)).stream()
        .map(ApplicationReport::id)
        .toList();
  }
}
