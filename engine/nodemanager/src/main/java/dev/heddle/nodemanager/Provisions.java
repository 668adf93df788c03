package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Printable;
import dev.heddle.nodemanager.ApplicationJournal.Told;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.Pools;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;

/**
 * Gets ready what a container needs before it is launched: its files, and its auxiliary services'
 * consent. No thread waits meanwhile, so whatever is slow holds up only those that need it. Its
 * state belongs to one thread of its own.
 */
final class Provisions implements AutoCloseable {
  private static final String METADATA_PREFIX = "NM_AUX_SERVICE_";

  private final NodeFolders folders;
  private final AuxServices services;
  private final GatewayHost gateway;
  private final ApplicationJournal journal;
  private final ResourceCache cache;
  private final ThreadPoolExecutor thread = Pools.unbounded("nm-files", 1);
  private final Map<String, String> variables = new LinkedHashMap<>();
  private final Supplies bare = new Supplies(Map.of(), variables);

  /** The containers that need something and have not ended, with the services that know of them. */
  private final Map<ContainerId, List<ServiceHost>> open = new HashMap<>();

  /** Call once the folders hold only live applications. */
  Provisions(
      Config config,
      NodeFolders folders,
      AuxServices services,
      Accounts accounts,
      HttpCaller resourceManager,
      Janitor janitor,
      GatewayHost gateway) {
    this.gateway = gateway;
    this.folders = folders;
    this.services = services;
    // A fetch may end after the node has closed.
    thread.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    services
        .metadata()
        .forEach(
            (name, data) ->
                variables.put(METADATA_PREFIX + name, Base64.getEncoder().encodeToString(data)));
    List<Path> disks =
        config.get(NodeSettings.LOCAL_DIRS).stream()
            .map(root -> root.toAbsolutePath().resolve("filecache"))
            .toList();
    Fetcher fetcher =
        new Fetcher(
            new Schemes(config, resourceManager, gateway),
            accounts,
            () -> disks.stream().filter(folders::isUsable).toList(),
            config.get(FileSettings.MAX_RESOURCE_MB));
    cache =
        new ResourceCache(
            config, fetcher, thread, path -> janitor.run(() -> FileTrees.delete(path)));
    journal =
        new ApplicationJournal(
            folders.state().resolve("applications"), folders.applicationsWithFiles());
    recover(disks);
  }

  /** Returns at once. Calls either {@code onReady} or {@code onEnd}, once, on any thread. */
  void prepare(Launch launch, Runnable onReady, Consumer<ContainerStatus> onEnd) {
    gateway.containerStarted(launch);
    launch.supply(bare);
    if (needsNothing(launch)) {
      onReady.run();
      return;
    }
    CompletableFuture<Runnable> verdict = new CompletableFuture<>();
    var unused = verdict.thenAccept(next -> Halt.guarded(next).run());
    unused = launch.stopOrder().thenAccept(status -> verdict.complete(() -> onEnd.accept(status)));
    Consumer<String> fail =
        why ->
            verdict.complete(
                () ->
                    onEnd.accept(ContainerStatus.completed(launch.id(), ExitStatus.INVALID, why)));
    thread.execute(() -> gather(launch, () -> verdict.complete(onReady), fail));
  }

  void containerEnded(Launch launch) {
    gateway.containerEnded(launch);
    if (launch.wasSupplied() && needsNothing(launch)) {
      return;
    }
    ContainerId id = launch.id();
    thread.execute(
        () -> {
          cache.release(id);
          // One that an earlier NodeManager started may have named any of its application's.
          List<ServiceHost> hosts = open.remove(id);
          (hosts == null ? hosts(id.applicationId()) : hosts)
              .forEach(host -> host.containerStopped(id));
        });
  }

  void applicationEnded(ApplicationId id) {
    thread.execute(
        () -> {
          hosts(id).forEach(host -> host.applicationStopped(id));
          journal.remove(id);
          cache.applicationEnded(id);
        });
  }

  @Override
  public void close() {
    drain();
    cache.awaitFetches();
    drain();
    thread.shutdown();
  }

  private void recover(List<Path> disks) {
    Map<ApplicationId, Set<String>> used = new HashMap<>();
    List<CompletableFuture<?>> told = new ArrayList<>();
    journal
        .pages()
        .forEach(
            (id, page) -> {
              used.put(id, page.cacheFolders());
              page.services()
                  .forEach(
                      (name, data) -> {
                        ServiceHost host = services.get(name);
                        if (host != null) {
                          told.add(host.recover(id, data, folders.localFolders(id)));
                        }
                      });
            });
    cache.recover(disks, used);
    told.forEach(CompletableFuture::join);
  }

  private void gather(Launch launch, Runnable ready, Consumer<String> fail) {
    List<ServiceHost> informed = new ArrayList<>();
    open.put(launch.id(), informed);
    List<CompletableFuture<?>> steps = new ArrayList<>();
    Map<String, Supplies.Cached> files = new TreeMap<>();
    launch
        .context()
        .serviceData()
        .forEach(
            (name, data) ->
                steps.add(
                    onFailure(
                        inform(launch, name, data, informed),
                        cause -> fail.accept(String.valueOf(cause.getMessage())))));
    launch
        .context()
        .localResources()
        .forEach(
            (path, resource) ->
                steps.add(
                    onFailure(
                        fetch(new Wanted(resource, launch), file -> files.put(path, file)),
                        cause -> fail.accept(cannotFetch(path, resource, cause)))));
    var unused =
        CompletableFuture.allOf(steps.toArray(new CompletableFuture<?>[0]))
            .thenRun(
                () -> {
                  launch.supply(new Supplies(files, variables));
                  ready.run();
                });
  }

  private CompletableFuture<?> inform(
      Launch launch, String name, byte[] data, List<ServiceHost> informed) {
    ServiceHost host = Objects.requireNonNull(services.get(name), "checked on admission");
    if (host.isHung()) {
      return CompletableFuture.failedFuture(host.hung());
    }
    ApplicationId application = launch.id().applicationId();
    Told told = new Told(launch.token().user(), Base64.getEncoder().encodeToString(data));
    journal.noteService(application, name, told);
    informed.add(host);
    return host.containerStarted(launch.id(), told, folders.localFolders(application));
  }

  private CompletableFuture<?> fetch(Wanted wanted, Consumer<Supplies.Cached> taker) {
    return cache
        .acquire(wanted)
        .thenAccept(
            folder -> {
              if (open.containsKey(wanted.launch().id())) {
                journal.noteFolder(wanted.application(), folder.name());
                taker.accept(
                    new Supplies.Cached(folder.payload(wanted), folder.isCopiedOut(wanted)));
              }
            });
  }

  private List<ServiceHost> hosts(ApplicationId id) {
    return journal.services(id).stream().map(services::get).filter(Objects::nonNull).toList();
  }

  private void drain() {
    CompletableFuture.runAsync(() -> {}, thread).join();
  }

  private static boolean needsNothing(Launch launch) {
    return launch.context().localResources().isEmpty() && launch.context().serviceData().isEmpty();
  }

  private static CompletableFuture<?> onFailure(
      CompletableFuture<?> step, Consumer<Throwable> action) {
    return step.whenComplete(
        (value, failure) -> {
          if (failure != null) {
            action.accept(
                failure instanceof CompletionException
                    ? Objects.requireNonNull(failure.getCause())
                    : failure);
          }
        });
  }

  private static String cannotFetch(String path, LocalResource resource, Throwable cause) {
    String reason;
    if (cause instanceof SocketTimeoutException) {
      reason = "the server fell silent for longer than " + FileSettings.FETCH_TIMEOUT;
    } else if (cause instanceof UnknownHostException) {
      reason = "the host name is unknown";
    } else if (cause instanceof FileSystemException about
        && String.valueOf(about.getFile()).contains("/filecache/")) {
      reason = "the node cannot write " + Diagnostics.describe(about);
    } else if (cause instanceof IOException io) {
      reason = FileTrees.reason(io);
    } else {
      reason = Objects.toString(cause.getMessage(), cause.toString());
    }
    return "Cannot fetch "
        + Diagnostics.shorten(resource.toString())
        + " as "
        + Printable.quote(path)
        + ": "
        + Diagnostics.shorten(reason)
        + (reason.endsWith(".") ? "" : ".");
  }
}
