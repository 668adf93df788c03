package dev.heddle.hadoop;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.Network;
import dev.heddle.config.Printable;
import dev.heddle.config.SecuritySettings;
import dev.heddle.config.Setting;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.BindRule;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.TokenIdentifier;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.jspecify.annotations.Nullable;

/** One of YARN's protocols, served on one port by Hadoop's own RPC layer. */
public final class RpcServer implements AutoCloseable {
  private final Server server;
  private final FrameGate gate;

  private RpcServer(Server server, InetSocketAddress address, List<Network> networks)
      throws IOException {
    this.server = server;
    try {
      gate = new FrameGate(address, server.getListenerAddress(), networks);
    } catch (IOException e) {
      server.stop();
      throw e;
    }
  }

  /** Serves at the address that a setting gives. */
  public static <T> RpcServer start(
      Config config,
      Setting<Address> setting,
      ClusterKeys keys,
      Class<T> protocol,
      T service,
      @Nullable SecretManager<? extends TokenIdentifier> tokens,
      int handlers) {
    InetSocketAddress address = BindRule.resolve(config, setting, keys);
    List<Network> networks =
        tokens == null ? config.get(SecuritySettings.SIMPLE_NETWORKS) : List.of();
    try {
      return start(address, networks, protocol, service, tokens, handlers);
    } catch (IOException e) {
      throw new StartException(
          "cannot listen on %s (%s): %s"
              .formatted(config.get(setting), setting.key(), Printable.reason(e)),
          e);
    }
  }

  /**
   * Serves at that address.
   *
   * @param tokens what checks the token that every caller must show; null to believe user names
   */
  public static <T> RpcServer start(
      InetSocketAddress address,
      Class<T> protocol,
      T service,
      @Nullable SecretManager<? extends TokenIdentifier> tokens,
      int handlers)
      throws IOException {
    return start(address, List.of(), protocol, service, tokens, handlers);
  }

  private static <T> RpcServer start(
      InetSocketAddress address,
      List<Network> networks,
      Class<T> protocol,
      T service,
      @Nullable SecretManager<? extends TokenIdentifier> tokens,
      int handlers)
      throws IOException {
    Configuration conf = new Configuration(false);
    conf.set(
        CommonConfigurationKeys.HADOOP_SECURITY_AUTHENTICATION,
        tokens == null ? "simple" : "token");
    conf.setInt(CommonConfigurationKeys.IPC_MAXIMUM_DATA_LENGTH, FrameGate.MAX_REQUEST_BYTES);
    InetSocketAddress inner = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try {
      Server server =
          YarnRPC.create(conf).getServer(protocol, service, inner, conf, tokens, handlers);
      server.addSuppressedLoggingExceptions(YarnException.class);
      server.start();
      return new RpcServer(server, address, networks);
    } catch (YarnRuntimeException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    }
  }

  /** The user name that the caller of the running call gave. */
  public static String callerName() {
    return Server.getRemoteUser().getShortUserName();
  }

  /** The token with which the caller of the running call has proved who it is. */
  public static <T extends TokenIdentifier> T caller(Class<T> kind) throws InvalidToken {
    UserGroupInformation user = Server.getRemoteUser();
    if (user != null) {
      for (TokenIdentifier identifier : user.getTokenIdentifiers()) {
        if (kind.isInstance(identifier)) {
          return kind.cast(identifier);
        }
      }
    }
    throw Refusals.terse(new InvalidToken("the caller has shown no " + kind.getSimpleName()));
  }

  public int port() {
    return gate.port();
  }

  @Override
  public void close() {
    gate.close();
    server.stop();
  }
}
