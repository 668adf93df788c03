package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.RetryJson;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What survives of a container when its NodeManager does not. Lines are appended, by the node and
 * by the {@link Supervisor}, and the last of a name holds. A value is a list of URL-encoded words.
 *
 * <pre>
 * heddle-container 1
 * tag=      what marks its processes
 * token=    in Base64
 * gpus=     their indexes
 * retry=    the policy, in JSON
 * folders=  working and log; written, like the next three, just before its first run
 * switched= whether it runs as another user
 * cgroup=   its folders
 * since=    a clock tick before that run
 * size=     memory in MB and vcores, once resized
 * run=      which run this is, after the first
 * pid=      the supervisor's, once it runs
 * exit=     the command's status, once it has ended
 * stop=     the status and reason to report, once it is being killed
 * end=      the status and diagnostics, once no process is left
 * </pre>
 */
final class SupervisorRecord {
  private static final StoredFormat FORMAT = new StoredFormat("heddle-container", 1);

  private final Path file;
  private final Map<String, String> values = new LinkedHashMap<>();

  private SupervisorRecord(Path file) {
    this.file = file;
  }

  static void create(Path file, Launch launch) throws IOException {
    RetryPolicy retry = launch.context().retryPolicy();
    Files.writeString(
        file,
        FORMAT.header()
            + "\n"
            + line("tag", List.of(launch.tag()))
            + line("token", List.of(Base64.getEncoder().encodeToString(launch.tokenBytes())))
            + line("gpus", launch.gpus())
            + (retry.retries() == 0 ? "" : line("retry", List.of(RetryJson.write(retry)))));
  }

  static void notePlace(Path file, Execution.Place place) throws IOException {
    Cgroup cgroup = place.cgroup();
    append(
        file,
        line("folders", List.of(place.workingFolder(), place.logFolder()))
            + line("switched", List.of(place.switched()))
            + line("cgroup", cgroup == null ? List.of() : cgroup.folders())
            + line("since", List.of(place.since())));
  }

  static void noteSize(Path file, Launch.Size size) throws IOException {
    append(file, line("size", List.of(size.memoryMb(), size.vcores())));
  }

  static void noteStop(Path file, ContainerStatus status) throws IOException {
    append(file, line("stop", List.of(status.exitStatus(), status.diagnostics())));
  }

  static void noteEnd(Path file, ContainerStatus status) throws IOException {
    append(file, line("end", List.of(status.exitStatus(), status.diagnostics())));
  }

  /** Throws a {@code StartException} for a file that is unreadable, or of a newer format. */
  static SupervisorRecord read(Path file) {
    SupervisorRecord record = new SupervisorRecord(file);
    for (String line : FORMAT.readLines(file)) {
      int equals = line.indexOf('=');
      if (equals > 0) {
        record.values.put(line.substring(0, equals), line.substring(equals + 1));
      }
    }
    return record;
  }

  /** Rewrites the file, which so stays small, for another run. No supervisor may be running. */
  void beginRun(long run) throws IOException {
    values.remove("pid");
    values.remove("exit");
    values.put("run", Long.toString(run));
    FORMAT.replace(
        file,
        values.entrySet().stream().map(each -> each.getKey() + "=" + each.getValue()).toList());
  }

  Path file() {
    return file;
  }

  /** Empty in a record that was cut short, for which nothing was started. */
  String tag() {
    return values.getOrDefault("tag", "");
  }

  /** 0 if no supervisor has run. */
  int pid() {
    return (int) number("pid", 0);
  }

  /** Negative until the command has ended. */
  int exitCode() {
    return (int) number("exit", -1);
  }

  long since() {
    return number("since", 0);
  }

  long run() {
    return number("run", 1);
  }

  @Nullable Cgroup cgroup() {
    List<Path> folders = words("cgroup").stream().map(Path::of).toList();
    // Whatever is in these folders gets killed, so a damaged line must not name a stranger's.
    String suffix = "-" + tag();
    return folders.isEmpty() || !folders.stream().allMatch(path -> path.toString().endsWith(suffix))
        ? null
        : new Cgroup(folders);
  }

  /** Null if the container never came as far as its first run. */
  Execution.@Nullable Place place() {
    List<String> folders = words("folders");
    return folders.size() != 2 || !values.containsKey("since")
        ? null
        : new Execution.Place(
            Path.of(folders.get(0)),
            Path.of(folders.get(1)),
            words("switched").contains("true"),
            cgroup(),
            since());
  }

  @Nullable ContainerStatus stop(ContainerId id) {
    return status("stop", id);
  }

  @Nullable ContainerStatus end(ContainerId id) {
    return status("end", id);
  }

  boolean hasEnded() {
    return values.containsKey("end");
  }

  /** Throws if the token is not this cluster's. Of the launch context, only the policy is kept. */
  Launch launch(ClusterKeys keys) {
    byte[] token = Base64.getDecoder().decode(String.join("", words("token")));
    LaunchContext.Builder context = LaunchContext.builder().command("(adopted)");
    for (String json : words("retry")) {
      context.retryPolicy(RetryJson.read(Json.parse(json.getBytes(UTF_8))));
    }
    Launch launch =
        new Launch(ContainerToken.ofStarted(token, keys), token, context.build(), tag());
    launch.assignGpus(words("gpus"));
    List<String> size = words("size");
    if (size.size() == 2) {
      launch.resize(new Launch.Size(Long.parseLong(size.get(0)), Long.parseLong(size.get(1))));
    }
    return launch;
  }

  private @Nullable ContainerStatus status(String name, ContainerId id) {
    List<String> words = words(name);
    return words.size() == 2 && words.get(0).matches("-?[0-9]{1,9}")
        ? ContainerStatus.completed(id, Integer.parseInt(words.get(0)), words.get(1))
        : null;
  }

  private long number(String name, long absent) {
    String value = values.getOrDefault(name, "");
    return value.matches("[0-9]{1,18}") ? Long.parseLong(value) : absent;
  }

  /** None for a value that is absent or torn. */
  private List<String> words(String name) {
    String value = values.getOrDefault(name, "");
    List<String> words = new ArrayList<>();
    try {
      Arrays.stream(value.split(" ", -1))
          .forEach(word -> words.add(URLDecoder.decode(word, UTF_8)));
    } catch (IllegalArgumentException e) {
      return List.of();
    }
    return value.isEmpty() ? List.of() : words;
  }

  private static String line(String name, List<?> words) {
    StringJoiner line = new StringJoiner(" ", name + "=", "\n");
    words.forEach(word -> line.add(URLEncoder.encode(word.toString(), UTF_8)));
    return line.toString();
  }

  private static void append(Path file, String lines) throws IOException {
    Files.writeString(file, lines, StandardOpenOption.APPEND);
  }
}
