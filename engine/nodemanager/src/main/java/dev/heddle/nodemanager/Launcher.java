package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.runtime.Halt;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Sees a container through: its folders and files, its process, and the end of its whole tree. */
final class Launcher implements AutoCloseable {
  /** How many containers may be fetching files at once; the others queue. */
  private static final int THREADS = 16;

  private static final int NOT_EXECUTABLE = 126;
  private static final int NOT_FOUND = 127;

  private final NodeFolders folders;
  private final Environment environment;
  private final Supervisor supervisor;
  private final Reaper reaper;
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          30,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Halt.threads("nm-launcher"));

  /** {@link Process#onExit} needs the common pool, which a host application may keep busy. */
  private final ExecutorService exitWatchers =
      Executors.newCachedThreadPool(Halt.threads("nm-exit"));

  Launcher(NodeFolders folders, Environment environment, Supervisor supervisor, Reaper reaper) {
    this.folders = folders;
    this.environment = environment;
    this.supervisor = supervisor;
    this.reaper = reaper;
    threads.allowCoreThreadTimeOut(true);
  }

  /** Returns at once. Some other thread calls {@code onEnd}, once, when no process is left. */
  void launch(Launch launch, Consumer<ContainerStatus> onEnd) {
    threads.execute(
        () -> {
          try {
            run(launch, onEnd);
          } catch (LaunchException e) {
            onEnd.accept(
                ContainerStatus.completed(
                    launch.id(), e.exitStatus, String.valueOf(e.getMessage())));
          } catch (IOException e) {
            onEnd.accept(
                ContainerStatus.completed(
                    launch.id(),
                    ExitStatus.INVALID,
                    "The node could not launch the container: " + Diagnostics.describe(e)));
          }
        });
  }

  private void run(Launch launch, Consumer<ContainerStatus> onEnd)
      throws LaunchException, IOException {
    ContainerId id = launch.id();
    // These come before the log folder, since they are what keeps it from expiring.
    List<Path> localFolders = folders.localFolders(id.applicationId());
    for (Path folder : localFolders) {
      Files.createDirectories(folder);
    }
    Path logFolder = folders.createLogFolder(id);
    Path workingFolder = Files.createDirectory(folders.workingFolder(id));
    Localiser.localise(launch, workingFolder);
    if (launch.isStopped()) {
      onEnd.accept(launch.stopOrder().join());
      return;
    }
    Map<String, String> variables =
        environment.variables(launch, workingFolder, logFolder, localFolders);
    List<String> command = Environment.commandLine(launch.context(), variables);
    requireProgram(command.get(0), variables.getOrDefault("PATH", ""), workingFolder);

    ThreadLocalRandom random = ThreadLocalRandom.current();
    String tag = new UUID(random.nextLong(), random.nextLong()).toString();
    Files.write(folders.script(id), LaunchScript.of(variables, command));
    SupervisorRecord.create(folders.record(id), tag, launch.tokenBytes());
    long since = ProcessTable.ticksNow();
    Process process =
        supervisor.start(tag, folders.record(id), folders.script(id), workingFolder, logFolder);
    watch(launch, process, ProcessTree.of(process, tag, since), logFolder, onEnd);
  }

  private void watch(
      Launch launch,
      Process process,
      ProcessTree tree,
      Path logFolder,
      Consumer<ContainerStatus> onEnd) {
    // A command that had exited by itself keeps its own status, whatever order comes after.
    AtomicBoolean killed = new AtomicBoolean();
    when(
        launch.stopOrder(),
        () -> {
          killed.set(process.isAlive());
          reaper.end(tree);
        });
    exitWatchers.execute(
        () -> {
          awaitExit(process);
          reaper.end(tree);
        });
    when(
        tree.gone(),
        () -> {
          ContainerStatus status =
              killed.get()
                  ? launch.stopOrder().join()
                  : Diagnostics.ofExit(launch.id(), process.exitValue(), logFolder);
          onEnd.accept(Diagnostics.withSurvivors(status, tree.gone().join()));
        });
  }

  private static void awaitExit(Process process) {
    try {
      process.waitFor();
    } catch (InterruptedException e) {
      throw new IllegalStateException("nothing interrupts an exit watcher", e);
    }
  }

  private static void when(CompletableFuture<?> event, Runnable action) {
    var unused = event.thenRun(Halt.guarded(action));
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
