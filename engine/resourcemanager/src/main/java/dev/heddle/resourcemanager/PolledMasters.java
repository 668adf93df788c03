package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.resourcemanager.MasterCalls.Answer;
import dev.heddle.resourcemanager.MasterCalls.Call;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Takes the calls of masters that poll, on the scheduler's thread. {@link GatewayAccess} says what
 * each kind of refusal means.
 */
final class PolledMasters {
  /** How long an answer waits for a busy scheduler to come to the asks. */
  private static final long WAIT_MILLIS = 3;

  private record Waiting(
      PolledMaster master, int responseId, long due, CompletableFuture<Answer> answer) {}

  private final Context context;
  private final Scheduler scheduler;
  private final Applications applications;
  private final Masters masters;
  private final Nodes nodes;
  private final Explanations explanations;
  private final Queue<Waiting> waiting = new ArrayDeque<>();

  PolledMasters(
      Context context,
      Applications applications,
      Masters masters,
      Nodes nodes,
      Explanations explanations) {
    this.context = context;
    this.scheduler = context.scheduler();
    this.applications = applications;
    this.masters = masters;
    this.nodes = nodes;
    this.explanations = explanations;
  }

  MasterCalls.Registration register(AttemptId id, String host, int rpcPort, String trackingUrl) {
    Attempt attempt = find(id);
    if (attempt.channel != null) {
      // Hadoop's clients look for these words.
      throw new HeddleException(
          Kind.CONFLICT, "Application Master is already registered : " + id.applicationId());
    }
    PolledMaster master = new PolledMaster(context, nodes, attempt);
    masters.register(attempt, master, Texts.cut(host), rpcPort, Texts.cut(trackingUrl));
    return master.registration();
  }

  /** Completes once the scheduler has granted what it can, or after a few milliseconds. */
  CompletableFuture<Answer> allocate(AttemptId id, Call call) {
    PolledMaster master = registered(id);
    if (master.attempt.isLive()) {
      masters.heard(master.attempt, 0);
    }
    int next = (call.responseId() + 1) & Integer.MAX_VALUE;
    if (master.lastAnswer != null && call.responseId() >= 0 && next == master.nextResponseId) {
      return master.lastAnswer;
    }
    if (call.responseId() != master.nextResponseId) {
      // And for these, from which they take the id.
      throw new HeddleException(
          Kind.CONFLICT,
          "Invalid responseId in AllocateRequest from application attempt: %s expect responseId to be %d but get %d"
              .formatted(id, master.nextResponseId, call.responseId()));
    }
    if (master.attempt.isLive()) {
      apply(master, call);
    }
    CompletableFuture<Answer> answer = new CompletableFuture<>();
    master.nextResponseId = next;
    master.lastAnswer = answer;
    waiting.add(new Waiting(master, next, context.clock().now() + WAIT_MILLIS, answer));
    return answer;
  }

  /** Completes once the outcome is committed. */
  CompletableFuture<?> finish(
      AttemptId id, FinalStatus status, String diagnostics, String trackingUrl) {
    Attempt attempt = registered(id).attempt;
    if (attempt.isLive()) {
      applications.finish(attempt, status, Texts.cut(diagnostics), Texts.cut(trackingUrl));
    }
    return attempt.application.ended;
  }

  /** Call this after each scheduling pass. Returns how many calls it has answered. */
  int answerDue(boolean atRest) {
    int done = 0;
    while (!waiting.isEmpty() && (atRest || waiting.element().due <= context.clock().now())) {
      Waiting call = waiting.remove();
      call.answer.complete(call.master.answer(call.responseId));
      done++;
    }
    return done;
  }

  private void apply(PolledMaster master, Call call) {
    Attempt attempt = master.attempt;
    Application application = attempt.application;
    int number = application.number();
    masters.heard(attempt, master.lastAnswered);
    call.releases().forEach(id -> checkRelease(attempt, id));
    master.asks.check(call.rows());
    masters.progress(attempt, call.progress());
    if (!call.trackingUrl().isEmpty()) {
      attempt.trackingUrl = Texts.cut(call.trackingUrl());
      applications.publish(application);
    }
    for (ContainerId id : call.releases()) {
      if (context.cluster().owns(id)) {
        scheduler.release(number, id.attemptId().attempt(), context.cluster().serial(id));
      }
    }
    master.collect();
    master.asks.apply(call.rows(), master.unseen, Set.copyOf(call.blacklistAdditions()));
    call.blacklistAdditions().forEach(location -> scheduler.blacklist(number, location, true));
    call.blacklistRemovals().forEach(location -> scheduler.blacklist(number, location, false));
    master.resize(call.resizes());
    if (application.unsatisfiable && !scheduler.isWaiting(number)) {
      explanations.flag(application);
    }
  }

  private static void checkRelease(Attempt attempt, ContainerId id) {
    if (!id.applicationId().equals(attempt.application.id)) {
      throw new HeddleException(
          Kind.FORBIDDEN, attempt.id + " cannot release " + id + ", which is not its own");
    }
    if (id.equals(attempt.container)) {
      throw new HeddleException(
          Kind.FORBIDDEN, attempt.id + " cannot release " + id + ", in which its master runs");
    }
  }

  /** The attempt, if it is live or its master has unregistered and may run on. */
  private Attempt find(AttemptId id) {
    Attempt attempt =
        context.cluster().issued(id.applicationId())
            ? applications.findAttempt(id.applicationId().id(), id.attempt())
            : null;
    if (attempt == null || !(attempt.isLive() || attempt.hasUnregistered())) {
      throw new HeddleException(
          Kind.NOT_FOUND, id + " has ended, or is unknown to this ResourceManager");
    }
    return attempt;
  }

  private PolledMaster registered(AttemptId id) {
    if (find(id).channel instanceof PolledMaster master) {
      return master;
    }
    throw new HeddleException(
        Kind.UNAUTHORIZED, id + " has not registered with this ResourceManager, and must do so");
  }
}
