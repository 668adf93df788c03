package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.NodeJson;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Pools;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.stream.Collectors;

/**
 * Lets a user read an application's logs if the ResourceManager, which has the access lists, says
 * so. While that is away, its last consent stands.
 */
final class Viewers implements AutoCloseable {
  private static final Duration FRESH = Duration.ofSeconds(30);
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int THREADS = 4;
  private static final int MOST_WAITING = 256;
  private static final int MOST_REMEMBERED = 10_000;
  private static final CompletableFuture<Void> ALLOWED = CompletableFuture.completedFuture(null);

  private record Question(ApplicationId application, String user, boolean proven) {}

  private final HttpCaller resourceManager;
  private final boolean holdsBelievedNames;
  private final Map<Question, Long> consentTimes = new ConcurrentHashMap<>();
  private final ThreadPoolExecutor threads = Pools.bounded("nm-viewers", THREADS, MOST_WAITING);

  Viewers(Config config, HttpCaller resourceManager) {
    this.resourceManager = resourceManager.withTimeout(TIMEOUT);
    holdsBelievedNames = config.get(SecuritySettings.ACLS);
  }

  /** The guard of the node's routes, which name containers as {@code {id}} or in {@code logs}. */
  CompletionStage<?> check(Call call) {
    boolean proven = call.identity().token() != null;
    if (!proven && !(call.isUnproven() && holdsBelievedNames)) {
      return ALLOWED;
    }
    if (!call.reads()) {
      throw new HeddleException(Kind.FORBIDDEN, "a user may only read from a node");
    }
    Set<ApplicationId> applications = applications(call);
    if (applications.size() > 1) {
      throw new IllegalArgumentException("a user's call reads one application's logs");
    }
    Question question =
        applications.stream()
            .map(id -> new Question(id, call.user(), proven))
            .findAny()
            .orElse(null);
    Long time = question == null ? null : consentTimes.get(question);
    if (question == null || (time != null && System.nanoTime() - time < FRESH.toNanos())) {
      return ALLOWED;
    }
    try {
      return CompletableFuture.runAsync(() -> ask(question), threads);
    } catch (RejectedExecutionException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE, MOST_WAITING + " users wait for permission; try again shortly", e);
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private static Set<ApplicationId> applications(Call call) {
    if (call.hasPath("id")) {
      return Set.of(ContainerId.parse(call.path("id")).applicationId());
    }
    if (call.bytes().length == 0) {
      return Set.of();
    }
    return call.body(json -> json.objects("logs", NodeJson::readCursor)).stream()
        .map(cursor -> cursor.container().applicationId())
        .collect(Collectors.toSet());
  }

  private void ask(Question question) {
    String path =
        "/ws/v1/cluster/apps/%s/viewer?user=%s&proven=%s"
            .formatted(
                question.application(), HttpCaller.escape(question.user()), question.proven());
    try {
      resourceManager.get(path, answer -> answer);
    } catch (HeddleException e) {
      if (e.kind() == Kind.FORBIDDEN || e.kind() == Kind.NOT_FOUND || e.kind() == Kind.INVALID) {
        consentTimes.remove(question);
        throw e;
      }
      if (!consentTimes.containsKey(question)) {
        throw new HeddleException(
            Kind.UNAVAILABLE,
            "the node cannot find out who may read these logs: " + e.getMessage(),
            e);
      }
    }
    if (consentTimes.size() >= MOST_REMEMBERED) {
      consentTimes.clear();
    }
    consentTimes.put(question, System.nanoTime());
  }
}
