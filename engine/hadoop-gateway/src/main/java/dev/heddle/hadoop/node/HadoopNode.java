package dev.heddle.hadoop.node;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.nodemanager.NodeAccess;
import dev.heddle.nodemanager.NodeGateway;
import dev.heddle.nodemanager.Scheme;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.apache.hadoop.yarn.server.api.ContainerInitializationContext;
import org.apache.hadoop.yarn.server.api.ContainerTerminationContext;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.jspecify.annotations.Nullable;

/** Gives a node Hadoop's container protocol, file systems, log archive and auxiliary services. */
public final class HadoopNode implements NodeGateway {
  private static final int HANDLERS = 8;

  private record Site(
      Config config,
      Configuration conf,
      NodeTokens tokens,
      org.apache.hadoop.yarn.api.records.NodeId node) {}

  private final List<ServiceAdapter> services = new CopyOnWriteArrayList<>();
  private volatile @Nullable Site site;
  private @Nullable RpcServer server;

  @Override
  public void open(Config config, ClusterKeys keys, NodeId node) {
    site =
        HadoopJars.within(
            this,
            () ->
                new Site(
                    config,
                    SiteConfiguration.of(config),
                    new NodeTokens(keys),
                    org.apache.hadoop.yarn.api.records.NodeId.newInstance(
                        node.host(), node.port())));
  }

  @Override
  public InetSocketAddress serve(NodeAccess node) {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    RpcServer started =
        HadoopJars.within(
            this,
            () -> {
              try {
                return RpcServer.start(
                    new InetSocketAddress(loopback, 0),
                    ContainerManagementProtocol.class,
                    new ContainerService(node, site().node(), site().tokens()),
                    site().tokens().secretManager(),
                    HANDLERS);
              } catch (IOException e) {
                throw new StartException("cannot serve Hadoop's RPC: " + e.getMessage(), e);
              }
            });
    server = started;
    return new InetSocketAddress(loopback, started.port());
  }

  @Override
  public @Nullable Scheme scheme(String name) {
    boolean known =
        HadoopJars.within(
            this,
            () -> {
              try {
                return FileSystem.getFileSystemClass(name, site().conf()) != null;
              } catch (IOException e) {
                return false;
              } catch (RuntimeException | LinkageError e) {
                // Its jars are missing, which the fetch will say.
                return true;
              }
            });
    return known ? new FileSystemScheme(site().conf()) : null;
  }

  @Override
  public dev.heddle.spi.service.@Nullable AuxiliaryService service(String name) throws IOException {
    String className = site().conf().getTrimmed(FileSettings.serviceClassKey(name), "");
    if (className.isEmpty()) {
      return null;
    }
    LocalPaths paths = new LocalPaths(site().config().get(NodeSettings.LOCAL_DIRS));
    ServiceAdapter adapter = new ServiceAdapter(name, className, site().conf(), paths);
    services.add(adapter);
    return adapter;
  }

  /** Hadoop's default folder is a shared one, so it is used only by a site that asks. */
  @Override
  public @Nullable LogArchive logArchive() {
    Config config = site().config();
    return config.get(FileSettings.GATHER_LOGS)
            && (config.isSet(FileSettings.GATHER_LOGS)
                || config.isSet(HadoopSettings.REMOTE_LOG_DIR))
        ? new TFileArchive(config, site().conf(), site().node())
        : null;
  }

  @Override
  public void containerStarted(ContainerToken container) {
    tell(
        service ->
            service.initializeContainer(
                new ContainerInitializationContext(
                    container.user(),
                    Records.hadoop(container.containerId()),
                    size(container),
                    type(container))));
  }

  @Override
  public void containerEnded(ContainerToken container) {
    tell(
        service ->
            service.stopContainer(
                new ContainerTerminationContext(
                    container.user(),
                    Records.hadoop(container.containerId()),
                    size(container),
                    type(container))));
  }

  @Override
  public void applicationEnded(ApplicationId application) {
    tell(
        service ->
            service.stopApplication(
                new ApplicationTerminationContext(Records.hadoop(application))));
  }

  @Override
  public void close() {
    if (server != null) {
      server.close();
    }
  }

  private void tell(Consumer<AuxiliaryService> event) {
    services.forEach(adapter -> adapter.tell(event));
  }

  private static Resource size(ContainerToken container) {
    return Records.hadoop(
        dev.heddle.protocol.Resource.of(container.amount(0), container.amount(1)));
  }

  private static ContainerType type(ContainerToken container) {
    return container.master() ? ContainerType.APPLICATION_MASTER : ContainerType.TASK;
  }

  private Site site() {
    return Objects.requireNonNull(site, "open comes first");
  }
}
