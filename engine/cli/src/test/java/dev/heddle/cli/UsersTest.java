package dev.heddle.cli;

import static dev.heddle.cli.GuardedCluster.CLUSTER;
import static dev.heddle.cli.Sandbox.soon;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.client.ClusterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.KeyRing;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users with tokens can do, beyond the table of routes; and what happens as keys roll. */
class UsersTest {
  @TempDir Path folder;

  private static void assertRefused(Kind kind, String words, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(HeddleException.class, e -> assertThat(e.kind()).isEqualTo(kind))
        .hasMessageContaining(words);
  }

  @Test
  void listsAndQueuesDecideWhoSeesAndKills() throws Exception {
    String root = "yarn.scheduler.capacity.root.";
    try (GuardedCluster cluster =
        new GuardedCluster(
            folder,
            "yarn.acl.enable=true",
            root + "queues=a,b",
            root + "a.capacity=50",
            root + "b.capacity=50",
            root + "acl_administer_queue=nobody",
            root + "acl_submit_applications=nobody",
            root + "a.acl_submit_applications=ada",
            root + "b.acl_submit_applications=*",
            root + "b.acl_administer_queue=cy",
            "heddle.resourcemanager.max-applications-per-user=2")) {
      ApplicationId inA =
          cluster.submit("ada", app -> app.queue("a").viewAcl("bob").modifyAcl("moe"));
      ApplicationId inB = cluster.submit("ada", app -> app.queue("b"));

      assertThat(cluster.as("ada").report(inA).user()).isEqualTo("ada");
      assertRefused(
          Kind.UNAVAILABLE,
          "max-applications-per-user",
          () -> cluster.submit("ada", app -> app.queue("b")));
      assertThatThrownBy(() -> cluster.submit("bob", app -> app.queue("a")))
          .hasMessageContaining("does not let user bob submit");
      assertThat(cluster.as("bob").applications())
          .extracting(ApplicationReport::id)
          .containsExactly(inA);
      assertThat(cluster.as("cy").applications())
          .extracting(ApplicationReport::id)
          .containsExactly(inB);
      assertRefused(Kind.FORBIDDEN, "bob may not change", () -> cluster.as("bob").kill(inA));
      assertRefused(Kind.FORBIDDEN, "cy may not change", () -> cluster.as("cy").kill(inA));
      assertThat(cluster.as("moe").kill(inA)).isEqualTo(ApplicationState.KILLED);
      assertThat(cluster.as("cy").kill(inB)).isEqualTo(ApplicationState.KILLED);

      ApplicationId issued = cluster.as("ada").createApplication().id();
      Submission taken = Submission.builder(issued).unmanaged(true).queue("b").build();
      assertRefused(Kind.FORBIDDEN, "is not bob's", () -> cluster.as("bob").submit(taken));
      assertRefused(
          Kind.FORBIDDEN, "is not bob's", () -> cluster.as("bob").stage(issued, cluster.secret));
      cluster.as("ada").submit(taken);
    }
  }

  @Test
  void aLinkSignsInAndOtherSitesCannotUseTheCookie() throws Exception {
    try (GuardedCluster cluster = new GuardedCluster(folder)) {
      ApplicationId id = cluster.submit("ada", app -> app);
      String link = "GET /sign-in?token=" + cluster.token("ada");
      HttpResponse<String> signedIn = cluster.call(link, "", "Sec-Fetch-Site", "none");
      String header = signedIn.headers().firstValue("Set-Cookie").orElseThrow();
      String cookie = header.split(";", -1)[0];
      String list = "GET " + CLUSTER + "/apps";
      String own = "http://" + cluster.manager.httpAddress();
      String kill = "PUT " + CLUSTER + "/apps/" + id + "/state";
      String killed = "{\"state\": \"KILLED\"}";

      assertThat(signedIn.headers().firstValue("Location")).hasValue("/ui/");
      assertThat(header)
          .contains("HttpOnly", "SameSite=Strict")
          .doesNotContain(cluster.token("ada"));
      assertThat(cluster.call(list, "", "Cookie", cookie).statusCode()).isEqualTo(200);
      assertThat(
              Stream.of(
                  cluster.call(link, "", "Sec-Fetch-Site", "cross-site"),
                  cluster.call(link, "", "Referer", own + "/proxy/x/"),
                  cluster.call("GET /sign-in?token=" + cluster.keys.clusterCredential().text(), ""),
                  cluster.call(list, "", "Cookie", cookie, "Sec-Fetch-Site", "same-site"),
                  cluster.call(kill, killed, "Cookie", cookie),
                  cluster.call(kill, killed, "Cookie", cookie, "Origin", "null"),
                  cluster.call(kill, killed, "Cookie", cookie, "Origin", "http://127.0.0.1:1"),
                  cluster.call("POST " + CLUSTER + "/apps", "{}", "Cookie", cookie, "Origin", own)))
          .extracting(HttpResponse::statusCode)
          .containsOnly(403);
      String expired = cluster.keys.userToken("ada", Instant.now().minusSeconds(1)).text();
      for (String bad : List.of("", expired, cookie.split("=", 2)[1])) {
        assertThat(cluster.call("GET /sign-in?token=" + bad, "").statusCode()).isEqualTo(401);
      }
      assertThat(cluster.call(kill, killed, "Cookie", cookie, "Origin", own).body())
          .contains("KILLED");
    }
  }

  @Test
  void workGoesOnWhileTheSecretChanges() throws Exception {
    try (GuardedCluster cluster =
        new GuardedCluster(folder, "yarn.am.liveness-monitor.expiry-interval-ms=600000")) {
      GuardedCluster.Running running = cluster.run("ada", app -> app);
      Container old = running.start("sleep 600");
      Container grantedBefore = running.obtain();
      Container grantedAndForgotten = running.obtain();
      ClusterClient holderOfOldToken = cluster.as("ada");

      KeyRing both = KeyRing.read(cluster.secret).withNewKey(Instant.now().plusSeconds(3));
      SecretFiles.write(cluster.secret, both.text());
      soon().until(() -> cluster.keys.signingId() == 2);
      running.master().nodes().start(grantedBefore, LaunchContext.of("true"));
      // The master's credential is renewed with the answer to this.
      running.start("true");
      assertThat(holderOfOldToken.applications()).hasSize(1);

      SecretFiles.write(cluster.secret, both.from(both.keys().get(1)).text());
      soon()
          .untilAsserted(
              () ->
                  assertRefused(
                      Kind.UNAUTHORIZED, "key 1 has been retired", holderOfOldToken::applications));
      String onNode = "GET /ws/v1/node/containers/" + old.id() + "/logs/stdout";
      String retired = "Bearer heddle1.1.cluster.AAAA";
      soon()
          .until(
              () -> cluster.call(onNode, "", "Authorization", retired).body().contains("retired"));

      assertRefused(
          Kind.FORBIDDEN,
          "retired",
          () -> running.master().nodes().start(grantedAndForgotten, LaunchContext.of("true")));
      assertThat(running.master().nodes().status(old).state()).isEqualTo(ContainerState.RUNNING);
      Container fresh = running.start("exit 7");
      soon()
          .until(
              () ->
                  running.master().allocate(Duration.ofSeconds(1)).completed().stream()
                      .anyMatch(
                          ended ->
                              ended.containerId().equals(fresh.id()) && ended.exitStatus() == 7));
      assertThat(cluster.as("ada").report(running.id()).currentAttempt())
          .isEqualTo(old.id().attemptId());
    }
  }
}
