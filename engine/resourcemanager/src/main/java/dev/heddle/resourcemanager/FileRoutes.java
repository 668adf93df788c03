package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeJson;
import dev.heddle.protocol.internal.StagedFile;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.Reply;
import dev.heddle.runtime.Router;
import dev.heddle.runtime.Router.Access;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** The routes for staged files and gathered logs, and the sweep that clears both away. */
final class FileRoutes implements AutoCloseable {
  private static final String APP = "/ws/v1/cluster/apps/{app}";

  /** The folders' names carry the version of their layout. */
  private static final List<String> FOLDERS = List.of("staged-1", "logs-1");

  private static final int LONGEST_SWEEP_INTERVAL_SECONDS = 60;

  private interface DiskHandler {
    Reply handle(Call call) throws IOException;
  }

  final LogStore logs;

  private final Cluster cluster;
  private final ClusterService service;
  private final Path root;
  private final StagingStore staging;
  private final long logSweepSeconds;

  /** A large job's nodes all send logs at once, and must leave the server threads for others. */
  private final Semaphore logWriters = new Semaphore(4);

  private final AtomicBoolean sweeping = new AtomicBoolean();
  private final ScheduledThreadPoolExecutor sweeper =
      new ScheduledThreadPoolExecutor(
          1, Halt.threads("rm-files"), new ThreadPoolExecutor.DiscardPolicy());

  FileRoutes(Config config, Cluster cluster, ClusterService service) {
    this.cluster = cluster;
    this.service = service;
    root = config.get(FileSettings.RM_FILES_DIR);
    long retain = config.get(FileSettings.GATHERED_RETAIN_SECONDS);
    logSweepSeconds =
        retain < 0
            ? LONGEST_SWEEP_INTERVAL_SECONDS
            : Math.max(1, Math.min(retain, LONGEST_SWEEP_INTERVAL_SECONDS));
    staging = new StagingStore(root.resolve(FOLDERS.get(0)), config.get(FileSettings.STAGING_MB));
    logs = new LogStore(root.resolve(FOLDERS.get(1)), config.get(FileSettings.GATHERED_MB), retain);
    for (String name : ApplicationFolders.names(root)) {
      if (name.matches("(staged|logs)-[0-9]+") && !FOLDERS.contains(name)) {
        throw new StartException(
            root.resolve(name)
                + " was written by a newer release of Heddle; run that release, or remove it");
      }
    }
    if (Files.isDirectory(root)) {
      startSweeping();
    }
  }

  Router addTo(Router router) {
    return router
        .add("PUT", APP + "/files/{key}", Access.OWNERS, onDisk(this::stage))
        .audited(false)
        .get(APP + "/files/{key}", onDisk(this::readStaged))
        .add("PUT", APP + "/logs", Access.OPERATOR, onDisk(this::takeLogs))
        .audited(false)
        .add("POST", APP + "/logs", Access.TOKENS, onDisk(this::readLogs))
        .readOnly()
        .add(
            "GET",
            APP + "/logs",
            Access.TOKENS,
            call -> Reply.json(JsonObject.of("containers", logs.containers(id(call)))));
  }

  /** Logs outlive the rest of what is known of their application. */
  Optional<String> ownerOfLogs(ApplicationId id) {
    return logs.owner(id);
  }

  @Override
  public void close() {
    sweeper.shutdown();
  }

  private Reply stage(Call call) throws IOException {
    ApplicationId id = id(call);
    if (!cluster.issued(id) || state(id).filter(ApplicationState::isFinal).isPresent()) {
      throw new HeddleException(
          Kind.CONFLICT, id + " has ended or was not issued here, so it can take no files");
    }
    startSweeping();
    byte[] piece = call.bytes();
    staging.write(
        new StagedFile(id, call.path("key")),
        call.query("size", piece.length),
        call.query("offset", 0),
        piece);
    return Reply.empty(204);
  }

  private Reply readStaged(Call call) throws IOException {
    StagedFile file = new StagedFile(id(call), call.path("key"));
    return Reply.of("application/octet-stream", staging.read(file, call.query("offset", 0)));
  }

  private Reply takeLogs(Call call) throws IOException {
    if (!logWriters.tryAcquire()) {
      throw new HeddleException(Kind.UNAVAILABLE, "the ResourceManager is busy with other logs");
    }
    try {
      List<LogChunk> chunks = call.body(json -> json.objects("logs", NodeJson::readChunk));
      requireOwn(call, chunks.stream().map(LogChunk::next).toList());
      startSweeping();
      logs.write(id(call), chunks);
      Optional<ApplicationReport> report = report(id(call));
      if (report.isPresent()) {
        logs.noteOwner(id(call), report.get().user());
      }
      return Reply.empty(204);
    } finally {
      logWriters.release();
    }
  }

  private Reply readLogs(Call call) throws IOException {
    List<LogCursor> cursors = call.body(json -> json.objects("logs", NodeJson::readCursor));
    requireOwn(call, cursors);
    return Reply.json(
        JsonObject.of("logs", logs.read(cursors).stream().map(NodeJson::write).toList()));
  }

  private static void requireOwn(Call call, List<LogCursor> cursors) {
    if (cursors.size() > NodeJson.MAX_BATCH) {
      throw new HeddleException(
          Kind.TOO_LARGE, "a call takes at most " + NodeJson.MAX_BATCH + " items");
    }
    ApplicationId id = id(call);
    for (LogCursor cursor : cursors) {
      if (!cursor.container().applicationId().equals(id)) {
        throw new IllegalArgumentException(cursor.container() + " is not a container of " + id);
      }
    }
  }

  private Function<Call, Reply> onDisk(DiskHandler handler) {
    return call -> {
      try {
        return handler.handle(call);
      } catch (IOException e) {
        throw new HeddleException(
            Kind.INTERNAL,
            "the ResourceManager cannot use %s: %s; check %s"
                .formatted(root, Printable.reason(e), FileSettings.RM_FILES_DIR),
            e);
      }
    };
  }

  /** A cluster that stores nothing needs no thread for it. */
  private void startSweeping() {
    if (!sweeping.getAndSet(true)) {
      var unused =
          sweeper.scheduleWithFixedDelay(
              Halt.guarded(() -> staging.sweep(this::state)), 1, 1, TimeUnit.SECONDS);
      unused =
          sweeper.scheduleWithFixedDelay(
              Halt.guarded(logs::expire), 1, logSweepSeconds, TimeUnit.SECONDS);
    }
  }

  private Optional<ApplicationState> state(ApplicationId id) {
    return report(id).map(ApplicationReport::state);
  }

  private Optional<ApplicationReport> report(ApplicationId id) {
    try {
      return Optional.of(service.application(id));
    } catch (HeddleException unknown) {
      return Optional.empty();
    }
  }

  private static ApplicationId id(Call call) {
    return ApplicationId.parse(call.path("app"));
  }
}
