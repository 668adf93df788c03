package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.client.internal.ApplicationFeed;
import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.GatheredLogs;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The work of {@code app logs}: every container's output, under headings or as JSON. */
final class LogPrinter implements LogFollower.Listener {
  private static final int MOST_JSON_BYTES = 64 << 20;

  private final Console console;
  private final ClusterAccess access;
  private final boolean json;
  private final Map<ContainerId, Map<String, ByteArrayOutputStream>> collected = new TreeMap<>();
  private final Set<NodeId> deadNodes = new HashSet<>();
  private final Map<NodeId, LogSource> sources = new HashMap<>();
  private long collectedBytes;
  private String heading = "";
  private int unread;
  private String firstProblem = "";

  LogPrinter(Console console, ClusterAccess access, boolean json) {
    this.console = console;
    this.access = access;
    this.json = json;
  }

  void print(ApplicationId id, boolean follow) throws InterruptedException {
    ApplicationFeed feed = new ApplicationFeed(access.resourceManager(), id);
    Map<ContainerId, ContainerReport> known = new TreeMap<>();
    ApplicationFeed.Changes page;
    try {
      do {
        page = feed.next(Duration.ZERO);
        page.containers().forEach(container -> known.put(container.id(), container));
      } while (!page.containers().isEmpty());
    } catch (HeddleException e) {
      if (e.kind() != HeddleException.Kind.NOT_FOUND || !printGathered(id, Set.of())) {
        throw e;
      }
      finish();
      return;
    }
    if (page.application().state().isFinal()) {
      printGathered(id, known.keySet());
    } else if (feed.lacksEarlyContainers()) {
      console.note(
          "the logs of containers that ended before the ResourceManager restarted appear once the application has ended");
    }
    if (follow) {
      new LogFollower(access, this)
          .follow(new ApplicationFeed(access.runningResourceManager(), id));
    } else {
      known.values().forEach(this::printSoFar);
    }
    finish();
  }

  @Override
  public synchronized void output(ContainerId container, String file, byte[] data) {
    if (json) {
      collectedBytes += data.length;
      if (collectedBytes > MOST_JSON_BYTES) {
        throw Failure.of("the logs are over 64 MiB, too much for one document; leave out --json");
      }
      collected
          .computeIfAbsent(container, unused -> new TreeMap<>())
          .computeIfAbsent(file, unused -> new ByteArrayOutputStream())
          .writeBytes(data);
      return;
    }
    String wanted = "==> " + container + " " + file + " <==";
    if (!wanted.equals(heading)) {
      heading = wanted;
      console.out.line(heading);
    }
    console.out.write(data, 0, data.length);
  }

  @Override
  public void cut(ContainerId container, String file, long bytes) {
    output(container, file, ("\n[heddle: " + LogSource.describeCut(bytes) + "]\n").getBytes(UTF_8));
  }

  @Override
  public synchronized void drained(ContainerId container, @Nullable String problem) {
    if (problem != null && unread++ == 0) {
      firstProblem = problem;
    }
  }

  @Override
  public void unreachable(String why) {
    console.note(why);
  }

  /** Logs are kept for longer than the ResourceManager remembers their containers. */
  private boolean printGathered(ApplicationId id, Set<ContainerId> except) {
    GatheredLogs logs = new GatheredLogs(access.resourceManager(), id);
    List<ContainerId> containers =
        logs.containers().stream().filter(each -> !except.contains(each)).toList();
    for (ContainerId container : containers) {
      drained(container, printFiles(container, logs::read) ? null : "they were gathered in part");
    }
    return !containers.isEmpty();
  }

  private void printSoFar(ContainerReport container) {
    if (container.state() == ContainerState.NEW) {
      return;
    }
    if (deadNodes.contains(container.nodeId())) {
      GatheredLogs logs =
          new GatheredLogs(access.resourceManager(), container.id().applicationId());
      boolean present = printFiles(container.id(), logs::read);
      drained(container.id(), present ? null : "its node is unreachable");
      return;
    }
    LogSource source = sources.computeIfAbsent(container.nodeId(), id -> new LogSource(access, id));
    try {
      boolean present = printFiles(container.id(), cursors -> source.read(cursors, Duration.ZERO));
      drained(container.id(), present || container.exitStatus() < 0 ? null : LogFollower.EXPIRED);
    } catch (HeddleException e) {
      if (e.kind() == HeddleException.Kind.UNREACHABLE) {
        deadNodes.add(container.nodeId());
      }
      drained(container.id(), e.getMessage());
    }
  }

  /** Returns false if the reader lacks a log of the container. */
  private boolean printFiles(
      ContainerId container, Function<List<LogCursor>, List<LogChunk>> reader) {
    for (String file : List.of(LogCursor.STDOUT, LogCursor.STDERR)) {
      LogCursor cursor;
      LogChunk chunk = LogChunk.empty(new LogCursor(container, file, 0), LogChunk.State.OPEN);
      do {
        cursor = chunk.next();
        chunk = reader.apply(List.of(cursor)).get(0);
        if (chunk.cut() > 0) {
          cut(container, file, chunk.cut());
        }
        if (chunk.data().length > 0) {
          output(container, file, chunk.data());
        }
      } while (chunk.state() == LogChunk.State.OPEN && !chunk.next().equals(cursor));
      if (chunk.state() == LogChunk.State.ABSENT) {
        return false;
      }
    }
    return true;
  }

  private synchronized void finish() {
    if (json) {
      List<JsonObject> logs = new ArrayList<>();
      collected.forEach(
          (container, files) ->
              files.forEach(
                  (file, bytes) ->
                      logs.add(
                          JsonObject.of("containerId", container)
                              .put("file", file)
                              .put("text", bytes.toString(UTF_8)))));
      console.json(JsonObject.of("logs", logs));
    }
    if (unread > 0) {
      throw Failure.of(
          "the logs of %d %s could not be read: %s"
              .formatted(unread, unread == 1 ? "container" : "containers", firstProblem));
    }
  }
}
