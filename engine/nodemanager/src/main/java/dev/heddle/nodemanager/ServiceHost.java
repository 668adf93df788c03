package dev.heddle.nodemanager;

import dev.heddle.config.FileSettings;
import dev.heddle.nodemanager.ApplicationJournal.Told;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.Pools;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls one auxiliary service on a thread of its own, so that its faults stay its own. */
final class ServiceHost {
  private static final Logger log = LoggerFactory.getLogger(ServiceHost.class);
  private static final int MAX_METADATA_BYTES = 4096;

  private interface Step {
    void run() throws Exception;
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Application(String id, String user, byte[] data, List<Path> localFolders)
      implements ServiceApplication {
    @Override
    public String toString() {
      return id;
    }
  }

  private final String name;
  private final AuxiliaryService service;
  private final Duration timeout;
  private final ExecutorService thread;

  /** Only the service's thread touches this. */
  private final Map<ApplicationId, Told> told = new HashMap<>();

  private volatile byte[] metadata = new byte[0];
  private volatile boolean busy;
  private volatile long busySince;

  ServiceHost(String name, AuxiliaryService service, Duration timeout) {
    this.name = name;
    this.service = service;
    this.timeout = timeout;
    thread = Pools.unbounded("nm-service-" + name, 1);
  }

  byte[] metadata() {
    return metadata;
  }

  /** Whether one call has outlasted the timeout and still runs, so that more would only pile up. */
  boolean isHung() {
    return busy && System.nanoTime() - busySince >= timeout.toNanos();
  }

  LaunchException hung() {
    return fault(
        "has not answered in "
            + timeout.toMillis()
            + " ms ("
            + FileSettings.AUX_SERVICE_TIMEOUT
            + ")");
  }

  CompletableFuture<?> start(ServiceContext context) {
    return ask(
        () -> {
          byte[] published = service.start(context);
          if (published == null || published.length > MAX_METADATA_BYTES) {
            throw new IllegalStateException("its metadata must be 0 to 4096 bytes");
          }
          metadata = published.clone();
        });
  }

  CompletableFuture<?> containerStarted(ContainerId id, Told data, List<Path> localFolders) {
    return ask(
        () -> {
          introduce(id.applicationId(), data, localFolders);
          service.containerStarted(id.applicationId().toString(), id.toString());
        });
  }

  CompletableFuture<?> recover(ApplicationId id, Told data, List<Path> localFolders) {
    return tell("the recovery of " + id, () -> introduce(id, data, localFolders));
  }

  void containerStopped(ContainerId id) {
    var unused =
        tell(
            "the end of " + id,
            () -> {
              if (told.containsKey(id.applicationId())) {
                service.containerStopped(id.applicationId().toString(), id.toString());
              }
            });
  }

  void applicationStopped(ApplicationId id) {
    var unused =
        tell(
            "the end of " + id,
            () -> {
              if (told.remove(id) != null) {
                service.applicationStopped(id.toString());
              }
            });
  }

  /** Completes once it has stopped, or is not worth waiting for. */
  CompletableFuture<?> stop() {
    CompletableFuture<?> stopped = tell("its stop", service::stop);
    thread.shutdown();
    return isHung() ? CompletableFuture.completedFuture(false) : stopped;
  }

  private void introduce(ApplicationId id, Told data, List<Path> localFolders) throws Exception {
    if (!data.equals(told.get(id))) {
      byte[] bytes = Base64.getDecoder().decode(data.data());
      service.applicationStarted(
          new Application(id.toString(), data.user(), bytes, List.copyOf(localFolders)));
      told.put(id, data);
    }
  }

  /** Fails with a {@link LaunchException}. A step whose time has run out is never begun. */
  private CompletableFuture<?> ask(Step step) {
    CompletableFuture<Boolean> answer = new CompletableFuture<>();
    thread.execute(
        () -> {
          Throwable failure = answer.isDone() ? null : run(step);
          if (failure == null) {
            answer.complete(true);
          } else {
            log.debug("The auxiliary service {} threw", name, failure);
            answer.completeExceptionally(fault("failed: " + Diagnostics.shorten("" + failure)));
          }
        });
    return answer
        .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionallyCompose(
            failure -> {
              if (failure instanceof TimeoutException) {
                // So that whoever hears of this finds the service hung.
                busySince = System.nanoTime() - timeout.toNanos();
                return CompletableFuture.failedFuture(hung());
              }
              return CompletableFuture.failedFuture(failure);
            });
  }

  /** Never fails. The step is run however late, but is waited for only until the timeout. */
  private CompletableFuture<?> tell(String event, Step step) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    thread.execute(
        () -> {
          Throwable failure = run(step);
          if (failure != null) {
            log.warn("The auxiliary service {} failed at {}", name, event, failure);
          }
          done.complete(true);
        });
    return done.completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  private @Nullable Throwable run(Step step) {
    Thread.currentThread().setContextClassLoader(service.getClass().getClassLoader());
    busySince = System.nanoTime();
    busy = true;
    try {
      step.run();
      return null;
    } catch (Throwable failure) {
      return failure;
    } finally {
      busy = false;
    }
  }

  private LaunchException fault(String what) {
    return new LaunchException("The auxiliary service " + name + " " + what + ".");
  }
}
