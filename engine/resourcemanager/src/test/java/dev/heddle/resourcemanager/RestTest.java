package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.TestCluster.assertRefused;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static dev.heddle.resourcemanager.TestCluster.inBackground;
import static dev.heddle.resourcemanager.TestCluster.staysTrue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.runtime.StartException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RestTest extends ClusterTestBase {
  private static final String APPS = TestCluster.APPS;

  @Test
  void refusesABadSubmissionAtOnceWithItsCause() {
    start();
    Submission.Builder good = cluster.managed();
    refused(good.build().toBuilder().queue("nope"), "no queue named \"nope\"", "root.default");
    refused(cluster.managed().masterResource(Resource.of(9000, 1)), "9000", "8192");
    refused(cluster.managed().masterResource(Resource.of(1, 1).with("gpu", 1)), "gpu", "unknown");
    long timestamp = good.build().id().clusterTimestamp();
    for (ApplicationId id :
        List.of(
            new ApplicationId(timestamp, 99),
            new ApplicationId(timestamp, 0),
            new ApplicationId(1, 1))) {
      refused(Submission.builder(id).unmanaged(true), id + " was not issued");
    }
    LaunchContext clash =
        LaunchContext.builder()
            .command("x")
            .localResource(".heddle-credential", LocalResource.file(URI.create("file:/x")))
            .build();
    refused(cluster.managed().masterLaunch(clash), ".heddle-credential");
    JsonObject empty = SubmissionJson.write(good.build());
    empty.object("am-container-spec").object("commands").put("argv", List.of(""));
    assertRefused(() -> cluster.http.post(APPS, empty, j -> j), Kind.INVALID, "needs a command");
    JsonObject body = SubmissionJson.write(good.build());
    for (String user : List.of("", "a%0Ab", "x".repeat(300))) {
      assertRefused(
          () -> cluster.http.post(APPS + "?user.name=" + user, body, j -> j),
          Kind.INVALID,
          "not a user's name");
    }
    assertThat(list("")).isEmpty();

    // A refusal does not use up the id.
    assertThat(cluster.report(cluster.submit(good)).state()).isEqualTo(ApplicationState.ACCEPTED);
  }

  @Test
  void submittingAgainChangesNothingEvenOnceForgotten() {
    start(ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(), "1");
    Submission.Builder first = cluster.managed().name("original");
    ApplicationId id = cluster.submit(first);
    cluster.submit(first.name("changed"));
    assertThat(cluster.report(id).name()).isEqualTo("original");

    ApplicationId second = cluster.submit(cluster.managed());
    ApplicationId third = cluster.submit(cluster.managed());
    cluster.kill(id);
    cluster.kill(second);
    cluster.submit(first);
    assertThat(list("")).containsExactly(second, third);
    assertThat(list("?states=killed,FAILED")).containsExactly(second);
    assertThat(list("?state=ACCEPTED")).containsExactly(third);
    assertRefused(() -> cluster.report(id), Kind.NOT_FOUND, id.toString());
  }

  @Test
  void refusesBadQuestions() {
    start();
    ApplicationId id = cluster.submit(cluster.managed());
    String app = APPS + "/" + id;
    assertRefused(() -> list("?states=DONE"), Kind.INVALID, "DONE", "FINISHED");
    assertRefused(() -> get(APPS + "/seven"), Kind.INVALID, "application id");
    assertRefused(() -> get(APPS + "/application_1_0001"), Kind.NOT_FOUND, "not found");
    assertRefused(() -> cluster.kill(new ApplicationId(1, 1)), Kind.NOT_FOUND, "not found");
    assertRefused(() -> cluster.containers(new AttemptId(id, 2)), Kind.NOT_FOUND, "not found");
    assertRefused(() -> get(app + "?waitMs=60001"), Kind.INVALID, "60000");
    assertRefused(() -> get(app + "/credential"), Kind.FORBIDDEN, "not unmanaged");
    JsonObject running = ReportJson.writeState(ApplicationState.RUNNING);
    assertRefused(() -> cluster.http.put(app + "/state", running, j -> j), Kind.INVALID, "KILLED");
    assertRefused(() -> cluster.caller(null).get(app, j -> j), Kind.UNAUTHORIZED, "credential");
    assertThat(get(app + "/state").string("state")).isEqualTo("ACCEPTED");
    assertThat(get("/ws/v1/cluster/info").object("clusterInfo").longValue("id"))
        .isEqualTo(id.clusterTimestamp());
  }

  @Test
  void aLongPollEndsWithTheChangeOrTheTime() {
    start(ClusterSettings.MAX_COMPLETED_APPLICATIONS.key(), "0");
    ApplicationId id = cluster.submit(cluster.managed());
    assertThat(cluster.report(id, "?waitMs=50").state()).isEqualTo(ApplicationState.ACCEPTED);
    assertThat(cluster.report(id, "?lastState=NEW&waitMs=60000").id()).isEqualTo(id);
    assertThat(cluster.report(id, "?lastAttempt=9&waitMs=60000").id()).isEqualTo(id);
    var waiting = inBackground(() -> cluster.report(id, "?lastState=ACCEPTED&waitMs=60000"));
    staysTrue(() -> !waiting.isDone());
    cluster.kill(id);
    assertThat(waiting.join().state()).isEqualTo(ApplicationState.KILLED);
  }

  @Test
  void followsChangesInPages() {
    int count = ClusterService.CHANGES_PER_ANSWER + 10;
    start();
    FakeNode node = cluster.addNode(count * 1024L);
    FakeMaster master = cluster.runUnmanaged();
    master.allocate(FakeMaster.anywhere(count));
    eventually(() -> assertThat(cluster.report(node).containers()).isEqualTo(count));
    String path = APPS + "/" + master.id() + "/changes?waitMs=60000&after=";
    JsonObject page = cluster.caller(master.credential).get(path + 0, json -> json);
    assertThat(page.objects("containers")).hasSize(ClusterService.CHANGES_PER_ANSWER);
    JsonObject rest = get(path + page.longValue("next"));
    assertThat(rest.objects("containers")).hasSize(10);

    var waiting = inBackground(() -> get(path + rest.longValue("next")));
    staysTrue(() -> !waiting.isDone());
    node.finished(master.container(3), 9, "");
    assertThat(waiting.join().objects("containers", ReportJson::readContainer))
        .extracting(ContainerReport::id, ContainerReport::exitStatus)
        .containsExactly(tuple(master.container(3), 9));

    HttpCaller other = cluster.caller(cluster.runUnmanaged().credential);
    assertRefused(() -> other.get(path + 0, json -> json), Kind.FORBIDDEN, "may not follow");
  }

  @Test
  void remembersTheLatestContainersAndEveryMaster() {
    start(ClusterSettings.MAX_COMPLETED_CONTAINERS.key(), "2");
    FakeNode node = cluster.addNode(4096);
    cluster.submit(cluster.managed().maxAttempts(1));
    FakeMaster master = node.runMaster();
    for (int status = 0; status < 5; status++) {
      node.finished(master.obtain(), status, "");
    }
    node.finished(master.container(1), 42, "");
    cluster.awaitState(master.id(), ApplicationState.FAILED);
    assertThat(cluster.containers(master.attempt))
        .extracting(ContainerReport::exitStatus)
        .containsExactly(42, 3, 4);
    assertThat(get(APPS + "/" + master.id() + "/changes").longValue("forgottenContainers"))
        .isEqualTo(3);
  }

  @Test
  void aBusyPortIsNamedAndLeavesTheOthersFree() {
    start();
    Map<String, Address> taken =
        Map.of(
            ClusterSettings.RM_HTTP_ADDRESS.key(), cluster.rm.httpAddress(),
            ClusterSettings.RM_AERON_ADDRESS.key(), cluster.rm.nodeAddress(),
            ClusterSettings.RM_RELAY_ADDRESS.key(), cluster.rm.relayAddress());
    Config same;
    try (TestCluster earlier = new TestCluster()) {
      same =
          TestCluster.config(
              ClusterSettings.RM_HTTP_ADDRESS.key(), earlier.rm.httpAddress().toString(),
              ClusterSettings.RM_AERON_ADDRESS.key(), earlier.rm.nodeAddress().toString(),
              ClusterSettings.RM_RELAY_ADDRESS.key(), earlier.rm.relayAddress().toString());
    }
    for (Map.Entry<String, Address> busy : taken.entrySet()) {
      Config config = same.with(Map.of(busy.getKey(), busy.getValue().toString()));
      assertThatThrownBy(() -> ResourceManager.start(config, cluster.keys))
          .isInstanceOf(StartException.class)
          .hasMessageContainingAll(busy.getKey(), Integer.toString(busy.getValue().port()));
    }
    ResourceManager.start(same, cluster.keys).close();
  }

  @Test
  void refusesSettingsThatCannotWork() {
    String key = ClusterSettings.NM_EXPIRY.key();
    assertThatThrownBy(() -> start(key, "1000", HEARTBEAT, "1000"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll(key, HEARTBEAT);
  }

  private void refused(Submission.Builder submission, String... words) {
    assertRefused(() -> cluster.submit(submission), Kind.INVALID, words);
  }

  private JsonObject get(String path) {
    return cluster.http.get(path, json -> json);
  }

  private List<ApplicationId> list(String query) {
    return cluster.http.get(APPS + query, ReportJson::readApplications).stream()
        .map(ApplicationReport::id)
        .toList();
  }
}
