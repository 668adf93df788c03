package dev.heddle.hadoop.node;

import dev.heddle.config.FileSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.runtime.Halt;
import dev.heddle.spi.service.ServiceApplication;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of Hadoop's auxiliary services, unchanged, as one of Heddle's. */
final class ServiceAdapter implements dev.heddle.spi.service.AuxiliaryService {
  private static final Logger log = LoggerFactory.getLogger(ServiceAdapter.class);
  private static final String SHUFFLE_HANDLER = "org.apache.hadoop.mapred.ShuffleHandler";
  private static final int MAX_WAITING_EVENTS = 100_000;

  private final String name;
  private final Class<? extends AuxiliaryService> type;
  private final Configuration conf;
  private final LocalPaths paths;
  private final ThreadPoolExecutor events;
  private volatile @Nullable AuxiliaryService service;

  /** Loads the class, from the service's own class path if it has one, and runs none of it. */
  ServiceAdapter(String name, String className, Configuration site, LocalPaths paths)
      throws IOException {
    this.name = name;
    this.paths = paths;
    conf = new Configuration(site);
    String prefix = FileSettings.AUX_SERVICES.key() + "." + name;
    String classPath = conf.getTrimmed(prefix + ".classpath", "");
    if (!classPath.isEmpty()) {
      // It expands a * through Hadoop's file systems, and in silence finds nothing without them.
      conf.setClassLoader(
          AsUser.run(
              UserGroupInformation.createRemoteUser(System.getProperty("user.name")),
              () ->
                  new ApplicationClassLoader(
                      classPath,
                      site.getClassLoader(),
                      List.of(site.getTrimmedStrings(prefix + ".system-classes")))));
    }
    try {
      type = conf.getClassLoader().loadClass(className).asSubclass(AuxiliaryService.class);
    } catch (ClassNotFoundException e) {
      throw new IOException(
          classPath.isEmpty()
              ? "the Hadoop gateway's jars lack it too, and " + prefix + ".classpath is not set"
              : "the Hadoop gateway's jars and " + classPath + " lack it too",
          e);
    } catch (ClassCastException | LinkageError e) {
      throw new IOException("it does not load as one of Hadoop's services: " + e, e);
    }
    events =
        new ThreadPoolExecutor(
            0,
            1,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(MAX_WAITING_EVENTS),
            Halt.threads("nm-events-" + name),
            new ThreadPoolExecutor.DiscardOldestPolicy());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public synchronized byte[] start(ServiceContext context) throws IOException {
    Thread.currentThread().setContextClassLoader(conf.getClassLoader());
    AuxiliaryService created = ReflectionUtils.newInstance(type, conf);
    service = created;
    created.setAuxiliaryLocalPathHandler(paths);
    ShufflePort port = null;
    if (type.getName().equals(SHUFFLE_HANDLER)) {
      // It would store only jobs' secrets, with a native library; the node repeats those anyway.
      port = new ShufflePort(context.stateFolder().resolve("port"));
      port.restore(conf);
    } else {
      created.setRecoveryPath(new Path(context.stateFolder().toString()));
    }
    created.init(conf);
    created.start();
    if (created.getFailureCause() != null) {
      log.warn("The auxiliary service {} goes on after {}", name, "" + created.getFailureCause());
    }
    ByteBuffer published = created.getMetaData();
    byte[] metadata = published == null ? new byte[0] : Records.bytes(published);
    if (port != null) {
      port.save(metadata);
    }
    return metadata;
  }

  @Override
  public void applicationStarted(ServiceApplication application) {
    call(
        started ->
            started.initializeApplication(
                new ApplicationInitializationContext(
                    application.user(),
                    Records.hadoop(ApplicationId.parse(application.id())),
                    ByteBuffer.wrap(application.data()))));
  }

  /** For what Hadoop tells every service, whether or not a launch names it. Nothing waits. */
  void tell(Consumer<AuxiliaryService> event) {
    events.execute(
        () -> {
          try {
            call(event);
          } catch (Throwable failure) {
            log.warn("The auxiliary service {} failed at an event", name, failure);
          }
        });
  }

  @Override
  public void stop() throws InterruptedException {
    events.shutdown();
    var unused = events.awaitTermination(5, TimeUnit.SECONDS);
    call(AuxiliaryService::stop);
    service = null;
  }

  private synchronized void call(Consumer<AuxiliaryService> step) {
    AuxiliaryService started = service;
    if (started != null) {
      Thread.currentThread().setContextClassLoader(conf.getClassLoader());
      step.accept(started);
    }
  }
}
