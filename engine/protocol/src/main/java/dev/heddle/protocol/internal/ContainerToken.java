package dev.heddle.protocol.internal;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import java.util.List;

/**
 * What a container token says: enough to rebuild the grant. {@link TokenSigner} has the format.
 *
 * @param amounts the size in the cluster's order of resource types, without trailing zeros
 * @param master whether the container is for the ApplicationMaster
 * @param expiry the last moment to start it, in epoch milliseconds by the ResourceManager's clock
 */
public record ContainerToken(
    ContainerId containerId,
    NodeId nodeId,
    String user,
    int priority,
    long requestId,
    List<Long> amounts,
    boolean master,
    long expiry) {

  /**
   * Checks the signature and reads the token, or throws. Node and expiry are left to the caller.
   */
  public static ContainerToken verify(byte[] token, ClusterKeys keys) {
    return new TokenReader(keys).read(token, false);
  }

  /**
   * Reads a token that a node checked when it started the container, and has kept since. Its key
   * may have been retired meanwhile, and the signature then goes unchecked.
   */
  public static ContainerToken ofStarted(byte[] token, ClusterKeys keys) {
    return new TokenReader(keys).ofStarted(token);
  }

  /** The amount of the resource type at that index. */
  public long amount(int index) {
    return index < amounts.size() ? amounts.get(index) : 0;
  }
}
