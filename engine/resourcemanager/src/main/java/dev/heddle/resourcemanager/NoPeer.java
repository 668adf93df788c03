package dev.heddle.resourcemanager;

import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** The far end of a node on the roster that has yet to connect. It takes no message. */
record NoPeer(SenderId id) implements Peer {
  @Override
  public @Nullable Object attachment() {
    return null;
  }

  @Override
  public void attach(@Nullable Object attachment) {}

  @Override
  public int keyId() {
    return 0;
  }

  @Override
  public boolean isOpen() {
    return false;
  }

  @Override
  public void drop() {}

  @Override
  public boolean isWritable() {
    return false;
  }

  @Override
  public boolean send(MessageEncoderFlyweight message) {
    return false;
  }

  @Override
  public boolean sendUnhurried(MessageEncoderFlyweight message) {
    return false;
  }
}
