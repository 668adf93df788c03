package dev.heddle.resourcemanager;

import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.wire.MasterCommand;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An ApplicationMaster's link. What it says and hears is in {@link MasterProtocol}. */
final class MasterLink extends Link implements MasterChannel {
  private final MasterProtocol protocol;

  /** Null until the master has registered on this link. */
  @Nullable Attempt attempt;

  TokenSigner.@Nullable Owner tokenOwner;
  int nextResponseId;
  @Nullable StoredMessage lastAnswer;
  long nodeLogPosition;

  MasterLink(Peer peer, Agenda agenda, Meters meters, MasterProtocol protocol) {
    super(peer, agenda, meters);
    this.protocol = protocol;
  }

  @Override
  void onMessage(Message message) {
    protocol.receive(this, message);
  }

  @Override
  void onMalformed(String cause) {
    protocol.refuse(this, "the message was unreadable: " + cause);
  }

  /** Events that were on their way are lost with the link, so the attempt cannot go on. */
  @Override
  void onReplaced() {
    protocol.fail(this, "its ApplicationMaster opened a second link to the ResourceManager");
  }

  @Override
  void onOverflow() {
    protocol.fail(this, "its ApplicationMaster went on calling without reading the answers");
  }

  @Override
  boolean isInUse() {
    return attempt != null && !attempt.state().isFinal();
  }

  @Override
  void drain() {
    protocol.drain(this);
  }

  @Override
  public void hasNews() {
    drain();
  }

  @Override
  public void unregistered() {
    protocol.confirmFinish(this);
  }

  @Override
  public void ended() {
    if (!Objects.requireNonNull(attempt).hasUnregistered()) {
      protocol.command(this, MasterProtocol.NO_RESPONSE_ID, MasterCommand.SHUTDOWN);
    }
    dropIfUnused();
  }
}
