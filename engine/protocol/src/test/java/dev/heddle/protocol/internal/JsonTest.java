package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  private static final ApplicationId APP = new ApplicationId(1405950053048L, 16);
  private static final AttemptId ATTEMPT = new AttemptId(APP, 2);
  private static final ContainerId CONTAINER = ContainerId.of(ATTEMPT, 1, 9);
  private static final NodeId NODE = new NodeId("worker", 8042);
  private static final Resource SIZE = Resource.of(2048, 2).with("yarn.io/gpu", 1);

  @Test
  void aSubmissionReadsBack() {
    LaunchContext launch =
        LaunchContext.builder()
            .launcher("{{HEDDLE_JAVA}}")
            .command("", "a \"b\"\n", "é😀")
            .environment("K", "")
            .localResource("in/a b.txt", LocalResource.file(Path.of("/data/a b.txt")))
            .secretFile("key", new byte[] {0, -1})
            .build();
    Submission submission =
        Submission.builder(APP)
            .name("n")
            .applicationType("t")
            .queue("q")
            .priority(3)
            .masterResource(SIZE)
            .masterLaunch(launch)
            .maxAttempts(4)
            .build();
    assertThat(SubmissionJson.readSubmission(sent(SubmissionJson.write(submission))))
        .isEqualTo(submission)
        .isEqualTo(submission.toBuilder().build());
    Submission unmanaged = Submission.builder(APP).unmanaged(true).build();
    assertThat(SubmissionJson.readSubmission(sent(SubmissionJson.write(unmanaged))))
        .isEqualTo(unmanaged);
    NewApplication created = NewApplication.of(APP, SIZE);
    assertThat(SubmissionJson.readNewApplication(sent(SubmissionJson.write(created))))
        .isEqualTo(created);
  }

  @Test
  void reportsReadBackAndUseYarnsNames() {
    ApplicationReport app =
        ApplicationReport.builder(APP)
            .user("u")
            .name("n")
            .applicationType("t")
            .queue("q")
            .priority(1)
            .state(ApplicationState.RUNNING)
            .finalStatus(FinalStatus.FAILED)
            .progress(0.25f)
            .diagnostics("d")
            .trackingUrl("url")
            .masterHost("h")
            .masterRpcPort(5)
            .currentAttempt(ATTEMPT)
            .unmanaged(true)
            .startTime(10)
            .launchTime(11)
            .allocated(SIZE)
            .runningContainers(3)
            .build();
    JsonObject apps =
        sent(JsonObject.of("apps", JsonObject.of("app", List.of(ReportJson.write(app, 50)))));
    assertThat(ReportJson.readApplications(apps)).containsExactly(app);
    assertThat(apps.toString())
        .startsWith("{\"apps\":{\"app\":[{\"id\":\"application_1405950053048_0016\"")
        .contains(
            "\"progress\":25.0",
            "\"elapsedTime\":40",
            "\"allocatedMB\":2048",
            "\"amRPCAddress\":\"h:5\"");

    List<AttemptReport> attempts =
        List.of(
            AttemptReport.builder(ATTEMPT).build(),
            AttemptReport.builder(ATTEMPT)
                .state(AttemptState.FAILED)
                .masterContainer(CONTAINER)
                .masterNode(NODE)
                .diagnostics("d")
                .startTime(1)
                .finishTime(2)
                .build());
    assertThat(ReportJson.readAttempts(sent(ReportJson.writeAttempts(attempts))))
        .isEqualTo(attempts);

    ContainerReport container =
        ContainerReport.builder(CONTAINER, NODE)
            .resource(SIZE)
            .priority(2)
            .state(ContainerState.COMPLETE)
            .exitStatus(-104)
            .diagnostics("d")
            .startTime(1)
            .finishTime(2)
            .build();
    assertThat(
            ReportJson.readContainers(
                sent(ReportJson.writeContainers(List.of(container), 9, "http"))))
        .containsExactly(container);

    NodeReport node =
        NodeReport.builder(NODE)
            .rack("/r")
            .state(NodeState.LOST)
            .capacity(SIZE)
            .used(Resource.of(1, 1))
            .containers(1)
            .healthReport("h")
            .lastHeartbeat(4)
            .build();
    assertThat(
            ReportJson.readNodes(
                sent(
                    JsonObject.of(
                        "nodes", JsonObject.of("node", List.of(ReportJson.write(node)))))))
        .containsExactly(node);
  }

  @Test
  void yarnsLooseFormsAreRead() {
    Submission submission =
        SubmissionJson.readSubmission(
            parse(
                """
        \ufeff{"application-id": "application_1_1", "resource": {"memory": "1024", "vCores": 1},
         "unmanaged-AM": "false", "keep-containers-across-application-attempts": false, "queue": null,
         "am-container-spec": {"commands": {"argv": "true"}, "service-data": {"entry": []},
           "environment": {"entry": {"key": "N", "value": 5}}}}"""));
    assertThat(submission.masterResource()).isEqualTo(Resource.of(1024, 1));
    assertThat(submission.queue()).isEmpty();
    assertThat(submission.masterLaunch())
        .isEqualTo(LaunchContext.builder().command("true").environment("N", "5").build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"commands": {"command": "ls -l", "argv": ["ls"]}} | 'argv' is not supported
      {"commands": {"argv": []}} | needs a command
      {"commands": {"argv": [null]}} | 'argv' must be a plain value
      {"commands": {"argv": ["a\\u0000"]}} | NUL
      {"commands": {"argv": "a"}, "environment": {"K": "v"}} | 'K' is not supported
      {"commands": {"argv": "a"}, "environment": {"entry": {"key": "a=b", "value": ""}}} | cannot name
      {"commands": {"argv": "a"}, "secret-files": {"entry": {"key": "../a", "value": ""}}} | inside the working folder
      {"commands": {"argv": "a"}, "secret-files": {"entry": {"key": "/a", "value": ""}}} | inside the working folder
      {"commands": {"argv": "a"}, "secret-files": {"entry": {"key": "a", "value": "?"}}} | Base64
      {"commands": {}, "commands": {}} | Duplicate field
      {"commands": [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[ | nesting depth
      {"commands": [ | malformed JSON
      {} {} | more text
      [] | object was expected
      """)
  void aBadLaunchContextIsRefusedByName(String json, String words) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SubmissionJson.readLaunch(parse(json)))
        .withMessageContaining(words);
  }

  private static JsonObject sent(JsonObject json) {
    return Json.parse(Json.bytes(json));
  }

  private static JsonObject parse(String json) {
    return Json.parse(json.getBytes(UTF_8));
  }
}
