package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.spi.service.AuxiliaryService;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The node's half of the Hadoop gateway, which has a class loader of its own. */
public interface NodeGateway extends AutoCloseable {
  /** Comes first. */
  void open(Config config, ClusterKeys keys, NodeId node);

  /** Serves Hadoop's RPC at a loopback address, to which the node's own port then leads. */
  InetSocketAddress serve(NodeAccess node);

  /** Null unless Hadoop has a file system of that name. */
  @Nullable Scheme scheme(String name);

  /**
   * One of Hadoop's auxiliary services, or null if the settings give no class for that name.
   *
   * @throws IOException saying why the class cannot be had
   */
  @Nullable AuxiliaryService service(String name) throws IOException;

  /** Null unless the settings ask for one. */
  @Nullable LogArchive logArchive();

  /** Hadoop's services hear of every container and application. These three must not block. */
  void containerStarted(ContainerToken container);

  void containerEnded(ContainerToken container);

  void applicationEnded(ApplicationId application);

  @Override
  void close();

  /** Where this node's logs of ended applications go, besides the ResourceManager. */
  interface LogArchive {
    /** Replaces whatever this node wrote for the application before. */
    void write(ApplicationId application, String user, Map<ContainerId, List<WholeLog>> logs)
        throws IOException;

    void delete(ApplicationId application, String user) throws IOException;
  }
}
