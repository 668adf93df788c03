package dev.heddle.spi.contract;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What a NodeManager expects of every auxiliary service. Extend it in a service's own tests. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class AuxiliaryServiceContract {
  private static final String APPLICATION = "application_1405950053048_0016";
  private static final String CONTAINER = "container_1405950053048_0016_01_000002";

  private Path folder;

  private record Context(PluginSettings settings, InetAddress bindAddress, Path stateFolder)
      implements ServiceContext {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Application(String id, String user, byte[] data, List<Path> localFolders)
      implements ServiceApplication {}

  /** A new instance that has not been started. */
  protected abstract AuxiliaryService newService();

  /** Settings under which it starts, on a free port. */
  protected PluginSettings settings() {
    return key -> Optional.empty();
  }

  /** Service data that it accepts. */
  protected byte[] data() {
    return new byte[0];
  }

  /** Throws unless the service now does its work for that application. */
  protected abstract void assertServes(byte[] metadata, ServiceApplication application)
      throws Exception;

  /** Throws if the service still does. */
  protected abstract void assertRefuses(byte[] metadata, ServiceApplication application)
      throws Exception;

  @BeforeEach
  public final void useFolder(@TempDir Path folder) {
    this.folder = folder;
  }

  @Test
  public void serviceLoaderFindsItUnderAUsableName() {
    AuxiliaryService service = newService();
    assertTrue(
        service.name().matches("[A-Za-z_][A-Za-z0-9_]{0,99}"),
        "a name has only letters, digits and underscores");
    assertTrue(
        ServiceLoader.load(AuxiliaryService.class, service.getClass().getClassLoader()).stream()
            .anyMatch(provider -> provider.type() == service.getClass()),
        "list it in META-INF/services/" + AuxiliaryService.class.getName());
  }

  @Test
  public void servesFromAnApplicationsStartToItsEnd() throws Exception {
    AuxiliaryService service = newService();
    byte[] metadata = start(service);
    try {
      ServiceApplication application = application(APPLICATION);
      ServiceApplication other = application("application_1405950053048_0017");
      assertRefuses(metadata, application);
      service.applicationStarted(application);
      service.applicationStarted(other);
      service.containerStarted(APPLICATION, CONTAINER);
      service.containerStopped(APPLICATION, CONTAINER);
      service.applicationStarted(application);
      assertServes(metadata, application);
      service.applicationStopped(APPLICATION);
      assertRefuses(metadata, application);
      assertServes(metadata, other);
    } finally {
      service.stop();
    }
  }

  @Test
  public void servesAgainAfterARestart() throws Exception {
    ServiceApplication application = application(APPLICATION);
    AuxiliaryService before = newService();
    start(before);
    before.applicationStarted(application);
    before.containerStarted(APPLICATION, CONTAINER);
    before.stop();
    AuxiliaryService after = newService();
    byte[] metadata = start(after);
    try {
      after.applicationStarted(application);
      after.containerStopped(APPLICATION, CONTAINER);
      assertServes(metadata, application);
    } finally {
      after.stop();
    }
  }

  @Test
  public void bearsTheEndOfWhatItNeverSawStart() throws Exception {
    AuxiliaryService service = newService();
    byte[] metadata = start(service);
    try {
      service.containerStopped(APPLICATION, CONTAINER);
      service.applicationStopped(APPLICATION);
      assertRefuses(metadata, application(APPLICATION));
    } finally {
      service.stop();
    }
  }

  @Test
  public void leavesNoThreadThatKeepsTheProcessAlive() throws Exception {
    // Threads inherit the group, and from a thread that is no daemon, that too.
    ThreadGroup group = new ThreadGroup("service");
    FutureTask<Void> life =
        new FutureTask<>(
            () -> {
              AuxiliaryService service = newService();
              start(service);
              service.stop();
              return null;
            });
    Thread caller = new Thread(group, life);
    caller.setDaemon(false);
    caller.start();
    life.get();
    List<String> left = new ArrayList<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (group.parentOf(thread.getThreadGroup()) && !thread.isDaemon()) {
        thread.join(10_000);
        if (thread.isAlive()) {
          left.add(thread.getName());
        }
      }
    }
    assertEquals(List.of(), left, "threads that outlive stop()");
  }

  private byte[] start(AuxiliaryService service) throws Exception {
    Path state = Files.createDirectories(folder.resolve("state"));
    byte[] metadata =
        service.start(new Context(settings(), InetAddress.getLoopbackAddress(), state));
    assertNotNull(metadata, "metadata may be empty, but not null");
    assertTrue(metadata.length <= 4096, "metadata is at most 4 KiB");
    return metadata;
  }

  private ServiceApplication application(String id) {
    return new Application(id, "etl", data(), List.of(folder.resolve(id)));
  }
}
