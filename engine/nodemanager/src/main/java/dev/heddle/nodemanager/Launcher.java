package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.Pools;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/** Sees a container through: its folders and files, its process, and the end of its whole tree. */
final class Launcher implements AutoCloseable {
  /** How many containers may be being set up at once; the others queue. */
  private static final int THREADS = 16;

  private static final int NOT_EXECUTABLE = 126;
  private static final int NOT_FOUND = 127;

  private final NodeFolders folders;
  private final Environment environment;
  private final HadoopShell hadoopShell;
  private final Accounts accounts;
  private final Confinement confinement;
  private final NodeWatch watch;
  private final Execution.Tools tools;
  private final ThreadPoolExecutor threads = Pools.unbounded("nm-launcher", THREADS);

  private final ExecutorService exitWatchers =
      Executors.newCachedThreadPool(Halt.threads("nm-exit"));

  Launcher(
      Config config,
      NodeFolders folders,
      Environment environment,
      Accounts accounts,
      Confinement confinement,
      NodeWatch watch,
      Reaper reaper,
      Monitor monitor) {
    this.folders = folders;
    this.environment = environment;
    hadoopShell = new HadoopShell(config, System.getenv());
    this.accounts = accounts;
    this.confinement = confinement;
    this.watch = watch;
    tools =
        new Execution.Tools(
            folders,
            confinement.supervisor(),
            reaper,
            monitor,
            exitWatchers,
            config.get(ContainerSettings.LEAST_RETRY_INTERVAL));
  }

  /** Records a container before its start is acknowledged, so that no restart can lose it. */
  void accept(Launch launch) {
    try {
      SupervisorRecord.create(folders.record(launch.id()), launch);
    } catch (IOException e) {
      launch.stop(
          ExitStatus.DISKS_FAILED,
          "The node could not record the container: " + Diagnostics.describe(e));
    }
  }

  /** Like {@link #launch}, for a container that an earlier NodeManager accepted. */
  void adopt(Leftovers.Survivor survivor, Consumer<ContainerStatus> onEnd) {
    Launch launch = survivor.launch();
    Execution.Place place = survivor.record().place();
    ContainerStatus end = survivor.record().end(launch.id());
    if (place != null && end == null) {
      new Execution(tools, launch, place, onEnd).resume(survivor.record());
      return;
    }
    Cgroup cgroup = survivor.record().cgroup();
    if (cgroup != null) {
      cgroup.remove();
    }
    onEnd.accept(
        end != null
            ? end
            : ContainerStatus.completed(
                launch.id(), ExitStatus.ABORTED, ContainerEnvironment.NEVER_RAN));
  }

  /** Changes a container's limits. Some other thread then calls {@code onApplied}. */
  void resize(Launch launch, Launch.Size size, Runnable onApplied) {
    launch.resize(size);
    tools.monitor().applySize(launch.id(), onApplied);
  }

  /** Returns at once. Some other thread calls {@code onEnd}, once, when no process is left. */
  void launch(Launch launch, Consumer<ContainerStatus> onEnd) {
    threads.execute(
        () -> {
          try {
            run(launch, onEnd);
          } catch (LaunchException e) {
            onEnd.accept(failed(launch, e.exitStatus, String.valueOf(e.getMessage())));
          } catch (IOException e) {
            String why = "The node could not launch the container: " + Diagnostics.describe(e);
            String faults = watch.diskFaults();
            onEnd.accept(
                faults.isEmpty()
                    ? failed(launch, ExitStatus.INVALID, why)
                    : failed(launch, ExitStatus.DISKS_FAILED, why + ". " + faults));
          }
        });
  }

  private void run(Launch launch, Consumer<ContainerStatus> onEnd)
      throws LaunchException, IOException {
    ContainerId id = launch.id();
    Account account = accounts.of(launch.token().user());
    // These come before the log folder, since they are what keeps it from expiring.
    List<Path> localFolders = folders.usableLocalFolders(id.applicationId());
    for (Path folder : localFolders) {
      Files.createDirectories(folder);
      if (account != null) {
        account.share(folder);
      }
    }
    Path logFolder = folders.createLogFolder(id);
    Path workingFolder =
        Files.createDirectory(
            folders.workingFolder(id),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Localiser.localise(launch, workingFolder);
    if (launch.isStopped()) {
      onEnd.accept(launch.stopOrder().join());
      return;
    }
    Map<String, String> variables =
        environment.variables(launch, workingFolder, logFolder, localFolders);
    if (account != null && !launch.context().environment().containsKey("HOME")) {
      variables.put("HOME", account.home());
    }
    if (launch.isOnGpuNode()) {
      variables.put(Gpus.VARIABLE, String.join(",", launch.gpus()));
    }
    List<String> command =
        HadoopLaunch.is(launch.context())
            ? hadoopShell.prepare(launch, variables, workingFolder, logFolder)
            : Environment.commandLine(launch.context(), variables);
    requireProgram(command.get(0), variables.getOrDefault("PATH", ""), workingFolder);

    Cgroup cgroup = confinement.cgroup(id + "-" + launch.tag());
    Execution.Place place =
        new Execution.Place(
            workingFolder, logFolder, account != null, cgroup, ProcessTable.ticksNow());
    Path script = folders.script(id);
    Files.write(
        script, LaunchScript.of(LaunchScript.prelude(script, place, account), variables, command));
    if (account != null) {
      handOver(account, place);
    }
    SupervisorRecord.notePlace(folders.record(id), place);
    new Execution(tools, launch, place, onEnd).start();
  }

  private static void handOver(Account account, Execution.Place place) throws IOException {
    Files.setPosixFilePermissions(place.logFolder().getParent(), NodeFolders.PASSABLE);
    for (String log : List.of(LogCursor.STDOUT, LogCursor.STDERR)) {
      Files.write(place.logFolder().resolve(log), new byte[0]);
    }
    account.give(place.logFolder());
    account.give(place.workingFolder());
  }

  private static ContainerStatus failed(Launch launch, int exitStatus, String diagnostics) {
    return launch.isStopped()
        ? launch.stopOrder().join()
        : ContainerStatus.completed(launch.id(), exitStatus, diagnostics);
  }

  /** Looks as {@code exec} will, to give a better reason than the shell's. */
  private static void requireProgram(String program, String searchPath, Path workingFolder)
      throws LaunchException {
    if (!StandardCharsets.US_ASCII.newEncoder().canEncode(program + searchPath)) {
      return; // The JVM's locale may be unable to name the file, so the shell must judge.
    }
    boolean searched = !program.contains("/");
    boolean exists = false;
    for (String folder : (searched ? searchPath : "").split(":", -1)) {
      Path candidate = workingFolder.resolve(folder).resolve(program);
      if (Files.isExecutable(candidate) && Files.isRegularFile(candidate)) {
        return;
      }
      exists |= Files.exists(candidate);
    }
    String name = Printable.quote(program);
    if (exists) {
      throw new LaunchException(
          NOT_EXECUTABLE, "The command " + name + " is not an executable file.");
    }
    String hint = "";
    if (searched) {
      hint =
          Files.exists(workingFolder.resolve(program))
              ? " To run the one in the working folder, put ./ before it."
              : " PATH is " + Diagnostics.shorten(searchPath);
    }
    throw new LaunchException(
        NOT_FOUND, "The command " + name + " was not found on the node." + hint);
  }

  @Override
  public void close() {
    threads.shutdown();
    exitWatchers.shutdown();
  }
}
