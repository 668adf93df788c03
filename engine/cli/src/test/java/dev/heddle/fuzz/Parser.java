package dev.heddle.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.config.ConfigCheck;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.KeyRing;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.protocol.internal.Trust;
import dev.heddle.shuffle.serve.IndexParsers;
import dev.heddle.simulator.TraceParser;
import dev.heddle.transport.WireParsers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Heddle's own parsers, as Jazzer's target. An input's first byte picks one, and anything that it
 * throws but its own refusal is a finding.
 */
public enum Parser {
  FRAMES,
  MESSAGES,
  SITE_FILE,
  CAPACITY_FILE,
  FAIR_FILE,
  TRACE,
  CREDENTIAL,
  SECRET_FILE,
  CONTAINER_TOKEN,
  SUBMISSION,
  SHUFFLE_INDEX;

  private static final ClusterKeys KEYS = ClusterKeys.of("a secret".getBytes(UTF_8));
  private static final AttemptId ATTEMPT = new AttemptId(new ApplicationId(5, 1), 1);
  private static final List<Parser> CHOSEN =
      Stream.of(values())
          .filter(each -> each.name().contains(System.getProperty("heddle.fuzz.parser", "")))
          .toList();

  static List<Parser> chosen() {
    return CHOSEN;
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    if (input.length > 0) {
      CHOSEN
          .get(Byte.toUnsignedInt(input[0]) % CHOSEN.size())
          .read(Arrays.copyOfRange(input, 1, input.length));
    }
  }

  private void read(byte[] bytes) throws Exception {
    switch (this) {
      case FRAMES -> WireParsers.frames(bytes);
      case MESSAGES -> WireParsers.messages(bytes);
      case SITE_FILE -> check("yarn-site.xml", bytes);
      case CAPACITY_FILE -> check("capacity-scheduler.xml", bytes);
      case FAIR_FILE -> check("fair-scheduler.xml", bytes);
      case TRACE -> TraceParser.read(file("trace", bytes));
      case CREDENTIAL ->
          mayRefuse(
              IllegalArgumentException.class,
              () -> {
                Credential read = Credential.parse(new String(bytes, UTF_8));
                require(Credential.parse(read.text()).text().equals(read.text()));
                require(
                    !KEYS.issued(read)
                        || genuine().stream()
                            .anyMatch(each -> each.subject().equals(read.subject())));
              });
      case SECRET_FILE ->
          mayRefuse(
              IllegalArgumentException.class, () -> KeyRing.parse(bytes).signing(Instant.EPOCH));
      // With its key unknown the signature is passed over, so the body is reached too.
      case CONTAINER_TOKEN ->
          mayRefuse(HeddleException.class, () -> ContainerToken.ofStarted(bytes, KEYS));
      case SUBMISSION ->
          mayRefuse(
              IllegalArgumentException.class,
              () -> SubmissionJson.write(SubmissionJson.readSubmission(Json.parse(bytes))));
      case SHUFFLE_INDEX -> IndexParsers.read(bytes);
    }
  }

  List<byte[]> seeds() throws IOException {
    return switch (this) {
      case FRAMES, MESSAGES -> WireParsers.seeds(this == FRAMES);
      case SITE_FILE ->
          List.of(
              example("today/yarn-site.xml"),
              site(
                  "yarn.",
                  "resource-types=gpu",
                  "resource-types.gpu.maximum-allocation=4k",
                  "resourcemanager.hostname=${a}",
                  "admin.acl=a b"));
      case CAPACITY_FILE ->
          List.of(
              site(
                  "yarn.scheduler.capacity.",
                  "root.queues=a,b",
                  "root.a.capacity=60",
                  "root.b.capacity=40",
                  "root.b.maximum-capacity=50.5",
                  "queue-mappings=u:%user:a"),
              site(
                  "yarn.scheduler.capacity.",
                  "root.queues=a",
                  "root.a.capacity=[memory=1024,vcores=2]",
                  "root.a.acl_application_max_priority=[user=a max_priority=2]"));
      case FAIR_FILE ->
          List.of(example("today/fair-scheduler.xml"), example("planned/fair-scheduler.xml"));
      case TRACE ->
          List.of(
              Arrays.copyOf(example("pods.csv"), 600),
              "job0\t49\t49\t740773\t2339561\t627471\njob1\t101\t52\t736346\t1700537\t432269\n"
                  .getBytes(UTF_8),
              "; MaxProcs: 8\n1 0 5 100 2 -1 -1 2 200 -1 1 1 1 1 1 1 -1 -1\n".getBytes(UTF_8),
              json(
                  "{'job.id':'j','job.start.ms':0,'job.queue.name':'a','job.tasks':[{'count':2,'container.start.ms':1,'container.end.ms':9,'container.type':'map'}]}"),
              json(
                  "{'jobID':'j','submitTime':1,'mapTasks':[{'attempts':[{'startTime':2,'finishTime':5,'hostName':'/r/h'}]}],'reduceTasks':[]}"),
              json(
                  "{'num_nodes':2,'nodes_per_rack':2,'num_jobs':2,'rand_seed':1,'workloads':[{'workload_weight':1,'queue_name':'a','job_classes':[{'class_weight':1,'dur_avg':6,'mtasks_avg':2,'mtime_avg':3}],'time_distribution':[{'time':0,'weight':1},{'time':9,'weight':0}]}]}"));
      case CREDENTIAL -> genuine().stream().map(each -> each.text().getBytes(UTF_8)).toList();
      case SECRET_FILE ->
          List.of(
              "heddle-keys 1\n3 2030-01-01T00:00:00Z MDEyMzQ1Njc4OWFiY2RlZg==\n".getBytes(UTF_8));
      case CONTAINER_TOKEN ->
          Stream.of(1, 2)
              .map(
                  keyId ->
                      new TokenSigner(KEYS, keyId)
                          .sign(
                              new ContainerToken(
                                  ContainerId.of(ATTEMPT, 0, 1),
                                  new NodeId("n", 1),
                                  "ada",
                                  0,
                                  0,
                                  List.of(1L),
                                  false,
                                  9)))
              .toList();
      case SUBMISSION ->
          Stream.of("'argv':['x']", "'command':'x {{A}}'")
              .map(
                  command ->
                      json(
                          "{'application-id':'application_5_0001','resource':{'memory':1},'am-container-spec':{'commands':{"
                              + command
                              + "},'environment':{'entry':[{'key':'A','value':'b'}]},'local-resources':{'entry':[{'key':'f','value':{'resource':'file:///f','type':'FILE'}}]}}}"))
              .toList();
      case SHUFFLE_INDEX -> IndexParsers.seeds();
    };
  }

  private static List<Credential> genuine() {
    return List.of(
        KEYS.clusterCredential(),
        KEYS.attemptCredential(ATTEMPT),
        KEYS.userToken("ada", Instant.EPOCH).over(new Trust(true, List.of("0".repeat(32)))));
  }

  private static void check(String name, byte[] bytes) throws IOException {
    ConfigCheck.of(file(name, bytes).getParent(), Map.of());
  }

  /** Each kind of file is alone in its folder. */
  private static Path file(String name, byte[] bytes) throws IOException {
    return Files.write(Files.createDirectories(Path.of(name + ".d")).resolve(name), bytes);
  }

  private static void mayRefuse(Class<? extends RuntimeException> refusal, Runnable read) {
    try {
      read.run();
    } catch (RuntimeException e) {
      if (!refusal.isInstance(e)) {
        throw e;
      }
    }
  }

  private static void require(boolean law) {
    if (!law) {
      throw new AssertionError("a parser has accepted what it should not");
    }
  }

  private static byte[] example(String name) throws IOException {
    return Files.readAllBytes(Path.of(System.getProperty("heddle.root"), "examples/traces", name));
  }

  private static byte[] json(String singleQuoted) {
    return singleQuoted.replace('\'', '"').getBytes(UTF_8);
  }

  private static byte[] site(String prefix, String... pairs) {
    return Stream.of(pairs)
        .map(pair -> pair.split("=", 2))
        .map(
            pair ->
                "<property><name>%s</name><value>%s</value></property>"
                    .formatted(prefix + pair[0], pair[1]))
        .collect(Collectors.joining("\n", "<configuration>", "</configuration>"))
        .getBytes(UTF_8);
  }
}
