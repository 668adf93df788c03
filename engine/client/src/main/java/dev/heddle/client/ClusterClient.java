package dev.heddle.client;

import static dev.heddle.client.internal.ClusterAccess.APPS;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import dev.heddle.protocol.internal.SubmissionJson;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Submits, watches and kills applications. It is thread-safe, and holds nothing to close. */
public final class ClusterClient {
  /** A call in progress cannot be interrupted, so no call waits for longer. */
  private static final Duration LONGEST_POLL = Duration.ofSeconds(1);

  private final HttpCaller http;

  private ClusterClient(ClusterAccess access) {
    http = access.resourceManager();
  }

  /** The cluster that {@code $YARN_CONF_DIR}, or else {@code $HADOOP_CONF_DIR}, describes. */
  public static ClusterClient fromEnvironment() {
    Path folder = ClusterAccess.configuredFolder();
    if (folder == null) {
      throw new HeddleException(
          Kind.INVALID, "no cluster is configured: set YARN_CONF_DIR to its configuration folder");
    }
    return of(folder);
  }

  /** The cluster that a folder of {@code *-site.xml} files describes. */
  public static ClusterClient of(Path configurationFolder) {
    try {
      return new ClusterClient(ClusterAccess.of(Config.load(configurationFolder, Map.of())));
    } catch (ConfigException e) {
      throw new HeddleException(Kind.INVALID, String.valueOf(e.getMessage()), e);
    }
  }

  /**
   * The cluster whose ResourceManager serves HTTP at {@code host:port}. Give three between commas
   * if there are three.
   *
   * @param token a bearer token of the HTTP API
   */
  public static ClusterClient of(String address, String token) {
    return of(address, token, Config.defaults().get(HaSettings.MAX_WAIT));
  }

  /**
   * The same, with a limit other than two minutes on how long a call waits for a ResourceManager
   * that is restarting or being elected. No call waits for a cluster that has never answered.
   */
  public static ClusterClient of(String address, String token, Duration maxWait) {
    return new ClusterClient(new ClusterAccess(address, Credential.parse(token), maxWait));
  }

  /** Takes a new id to submit under. */
  public NewApplication createApplication() {
    return http.post(
        APPS + "/new-application", new JsonObject(), SubmissionJson::readNewApplication);
  }

  /** Submits as this process's user. Submitting the same id again changes nothing. */
  public void submit(Submission submission) {

    http.post(APPS + asUser(), SubmissionJson.write(submission), answer -> answer);
  }

  public ApplicationReport report(ApplicationId id) {
    return report(id, "");
  }

  /**
   * Uploads a file for the application's nodes to fetch, so that they need share no file system
   * with this process. The ResourceManager keeps it until the application ends.
   */
  public LocalResource stage(ApplicationId id, Path file) {
    return Upload.stage(http, id, file);
  }

  /** Waits until the application has ended, however it ends. */
  public ApplicationReport waitFor(ApplicationId id) throws InterruptedException {
    return waitFor(id, ChronoUnit.FOREVER.getDuration());
  }

  /** Waits until the application has ended or the time is up, and returns its latest report. */
  public ApplicationReport waitFor(ApplicationId id, Duration timeout) throws InterruptedException {
    Deadline deadline = new Deadline(timeout);
    ApplicationReport report = report(id);
    while (!report.state().isFinal() && !deadline.hasPassed()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      long millis = Math.min(deadline.millisLeft(), LONGEST_POLL.toMillis());
      report = report(id, "?lastState=" + report.state() + "&waitMs=" + millis);
    }
    return report;
  }

  /** Ends the application and returns its final state. One that has ended stays as it is. */
  public ApplicationState kill(ApplicationId id) {
    return http.put(
        APPS + "/" + id + "/state" + asUser(),
        ReportJson.writeState(ApplicationState.KILLED),
        ReportJson::readState);
  }

  /** Says, in sentences for a user, what the application waits for and what would help. */
  public String why(ApplicationId id) {
    return http.get(APPS + "/" + id + "/why", json -> json.string("text"));
  }

  /** Moves the application, with all that it holds, and returns its new queue's full path. */
  public String move(ApplicationId id, String queue) {
    return http.put(
        APPS + "/" + id + "/queue" + asUser(),
        JsonObject.of("queue", queue),
        json -> json.string("queue"));
  }

  /** Returns the priority that the application now has, which the cluster may have capped. */
  public int setPriority(ApplicationId id, int priority) {
    return http.put(
        APPS + "/" + id + "/priority" + asUser(),
        JsonObject.of("priority", priority),
        json -> json.intValue("priority", 0));
  }

  /** Every application that the ResourceManager remembers. */
  public List<ApplicationReport> applications() {
    return http.get(APPS, ReportJson::readApplications);
  }

  /** The applications that are in one of these states. */
  public List<ApplicationReport> applications(Set<ApplicationState> states) {
    if (states.isEmpty()) {
      return List.of();
    }
    String names = states.stream().map(Enum::name).collect(Collectors.joining(","));
    return http.get(APPS + "?states=" + names, ReportJson::readApplications);
  }

  /** Every node that the ResourceManager knows, in service or not. */
  public List<NodeReport> nodes() {
    return http.get(ClusterAccess.NODES, ReportJson::readNodes);
  }

  JsonObject unmanagedAccess(ApplicationId id) {
    return http.get(APPS + "/" + id + "/credential", answer -> answer);
  }

  private ApplicationReport report(ApplicationId id, String query) {
    return http.get(
        APPS + "/" + id + query, json -> ReportJson.readApplication(json.object("app")));
  }

  private static String asUser() {
    return "?user.name=" + HttpCaller.escape(System.getProperty("user.name"));
  }
}
