package dev.heddle.client;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.LinkStatus;
import dev.heddle.transport.Message;
import dev.heddle.transport.RelayLink;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.TransportException;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.CredentialRenewedDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterRegisteredDecoder;
import dev.heddle.transport.wire.PreemptionWarningDecoder;
import dev.heddle.transport.wire.RefusedDecoder;
import dev.heddle.transport.wire.ResizedDecoder;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's conversation with the ResourceManager, under this object's lock. One Allocate is in
 * flight at a time: a change goes out at once, or with all others when the last is answered.
 */
final class MasterSession implements LinkListener {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(30);

  /** By default the ResourceManager has given the attempt up by then. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);

  private static final int MOST_CONTAINERS = 1 << 28;

  private final AttemptId attempt;
  private final MasterCodec codec = new MasterCodec();
  private final Holdings holdings = new Holdings();
  private final List<String> refusals = new ArrayList<>();
  private final Thread heartbeats = new Thread(this::beat, "heddle-master-heartbeat");

  private volatile Credential credential;
  private @Nullable RelayLink link;
  private @Nullable Registration registration;
  private @Nullable HeddleException failure;
  private Deadline silence = new Deadline(LONGEST_SILENCE);
  private volatile Duration heartbeatInterval = Duration.ofSeconds(1);
  private int responseId;
  private float progress;
  private boolean registering;
  private boolean inFlight;
  private boolean heartbeatDue;

  /** The registration, once sent, for a new ResourceManager. So is the farewell. */
  private @Nullable Supplier<MessageEncoderFlyweight> greeting;

  private @Nullable Supplier<MessageEncoderFlyweight> farewell;
  private boolean rejoining;
  private boolean finished;
  private boolean closed;

  MasterSession(AttemptId attempt, Credential credential) {
    this.credential = credential;
    this.attempt = attempt;
  }

  /** The latest one, which the ResourceManager renews as its keys roll. */
  Credential credential() {
    return credential;
  }

  void connect(List<InetSocketAddress> relays) {
    SenderId sender =
        SenderId.master(
            attempt.applicationId().clusterTimestamp(),
            attempt.applicationId().id(),
            attempt.attempt());
    SenderKey key = new SenderKey(sender, () -> credential.keyId(), id -> credential.linkKey());
    try {
      RelayLink connected = RelayLink.connect(relays, key, this, CONNECT_TIMEOUT);
      synchronized (this) {
        link = connected;
      }
    } catch (TransportException e) {
      throw new HeddleException(Kind.UNREACHABLE, String.valueOf(e.getMessage()), e);
    }
    heartbeats.setDaemon(true);
    heartbeats.start();
  }

  synchronized Registration register(String host, int rpcPort, String trackingUrl)
      throws InterruptedException {
    if (registering || registration != null) {
      throw new IllegalStateException("this master has registered already");
    }
    try {
      registering = true;
      Supplier<MessageEncoderFlyweight> message = () -> codec.register(host, rpcPort, trackingUrl);
      await(() -> link().send(message.get()));
      greeting = message;
      await(() -> registration != null);
    } finally {
      registering = false;
    }
    return registered();
  }

  /** Sets rows, or adds to them. If one is refused, none takes effect. */
  synchronized void request(List<ResourceRequest> requests, boolean adding) {
    Resource maximum = registered().maximumResource();
    for (ResourceRequest request : requests) {
      check(request, adding ? holdings.requests.count(request) : 0, maximum);
    }
    for (ResourceRequest request : requests) {
      int before = adding ? holdings.requests.count(request) : 0;
      holdings.requests.set(request.withCount(before + request.count()));
    }
    sendChanges();
  }

  synchronized void resize(ContainerId id, Resource size) {
    check(ResourceRequest.of(size, 1), 0, registered().maximumResource());
    change(held -> held.resize(id, size));
  }

  synchronized void change(Consumer<Holdings> change) {
    registered();
    change.accept(holdings);
    sendChanges();
  }

  synchronized void progress(float progress) {
    this.progress = progress;
  }

  /** Returns null once the master has finished or closed the session. */
  synchronized @Nullable Allocation allocate(Duration timeout) throws InterruptedException {
    registered();
    Deadline deadline = new Deadline(timeout);
    while (!finished && !closed) {
      throwIfFailed();
      Allocation allocation = holdings.handOver();
      sendChanges();
      if (allocation.hasNews() || deadline.hasPassed()) {
        return allocation;
      }
      wait(deadline.millisLeft());
    }
    return null;
  }

  synchronized void finish(FinalStatus status, String diagnostics, String trackingUrl)
      throws InterruptedException {
    registered();
    refusals.clear();
    if (farewell == null) {
      Supplier<MessageEncoderFlyweight> message =
          () -> codec.finish(status, diagnostics, trackingUrl);
      await(() -> !rejoining && link().send(message.get()));
      farewell = message;
    }
    await(() -> finished);
  }

  void close() {
    RelayLink open;
    synchronized (this) {
      closed = true;
      open = link;
      fail(Kind.CONFLICT, "the client of " + attempt + " is closed");
    }
    LockSupport.unpark(heartbeats);
    if (open != null) {
      open.close();
    }
  }

  @Override
  public synchronized void onMessage(Message message) {
    silence = new Deadline(LONGEST_SILENCE);
    try {
      receive(message);
    } catch (RuntimeException e) {
      fail(Kind.INTERNAL, "the ResourceManager sent a message that makes no sense: " + e);
    }
    notifyAll();
  }

  @Override
  public synchronized void onWritable() {
    sendChanges();
    notifyAll();
  }

  @Override
  public synchronized void onReset() {
    if (greeting != null && failure == null && !finished) {
      rejoining = registration != null;
      holdings.reset();
      responseId = 0;
      inFlight = false;
      // The link has just been emptied, so it has room.
      link().send(greeting.get());
    }
  }

  @Override
  public synchronized void onStatus(LinkStatus status) {
    switch (status.state()) {
      case KEY_REFUSED, VERSION_MISMATCH -> fail(Kind.CONFLICT, status.detail());
      default -> {}
    }
  }

  private void receive(Message message) {
    switch (message.templateId()) {
      case MasterRegisteredDecoder.TEMPLATE_ID -> {
        MasterRegisteredDecoder in = message.decode(new MasterRegisteredDecoder());
        heartbeatInterval = Duration.ofMillis(Math.max(1, in.heartbeatIntervalMillis()));
        registration = codec.registration(in);
        LockSupport.unpark(heartbeats);
        if (rejoining && farewell != null) {
          link().send(farewell.get());
        }
        rejoining = false;
        sendChanges();
      }
      case GrantedDecoder.TEMPLATE_ID -> {
        GrantedDecoder in = message.decode(new GrantedDecoder());
        holdings.granted(in.eventNumber(), codec.grant(in));
      }
      case CompletedDecoder.TEMPLATE_ID -> {
        CompletedDecoder in = message.decode(new CompletedDecoder());
        holdings.completed(in.eventNumber(), codec.completion(in));
      }
      case PreemptionWarningDecoder.TEMPLATE_ID -> {
        PreemptionWarningDecoder in = message.decode(new PreemptionWarningDecoder());
        holdings.warned(
            in.eventNumber(), WireIds.read(in.containerId()), in.withdrawn() == Flag.YES);
      }
      case ResizedDecoder.TEMPLATE_ID -> {
        ResizedDecoder in = message.decode(new ResizedDecoder());
        holdings.resized(in.eventNumber(), WireIds.read(in.containerId()), codec.size(in));
      }
      case AllocateAnswerDecoder.TEMPLATE_ID ->
          answered(message.decode(new AllocateAnswerDecoder()));
      case CredentialRenewedDecoder.TEMPLATE_ID ->
          renew(message.decode(new CredentialRenewedDecoder()));
      case RefusedDecoder.TEMPLATE_ID -> {
        // A call that crossed a reset is refused for coming before the registration, and is made
        // again.
        if (!rejoining) {
          refusals.add(message.decode(new RefusedDecoder()).reason());
        }
      }
      case MasterFinishedDecoder.TEMPLATE_ID ->
          finished = message.decode(new MasterFinishedDecoder()).isUnregistered() == Flag.YES;
      default -> {}
    }
  }

  private void renew(CredentialRenewedDecoder in) {
    Credential held = credential;
    if (in.formerKeyId() == held.keyId()) {
      byte[] sealed = new byte[in.sealedProofLength()];
      in.getSealedProof(sealed, 0, sealed.length);
      credential = held.unseal(in.keyId(), sealed);
    }
  }

  private void answered(AllocateAnswerDecoder in) {
    if (registration == null) {
      // The refusal of the registration says more.
      return;
    }
    if (in.command() == MasterCommand.SHUTDOWN) {
      fail(Kind.CONFLICT, "the ResourceManager has ended " + attempt);
    } else if (in.command() == MasterCommand.RESYNC) {
      if (!rejoining) {
        fail(Kind.CONFLICT, "the ResourceManager no longer knows " + attempt);
      }
    } else if (in.responseId() == responseId) {
      holdings.answered(in.nodeCount(), codec.answer(in));
      responseId = (responseId + 1) & Integer.MAX_VALUE;
      inFlight = false;
      sendChanges();
    }
  }

  private void sendChanges() {
    boolean active = registration != null && failure == null && farewell == null && !rejoining;
    while (active && holdings.hasUnclaimed() && link().isWritable()) {
      link().send(codec.held(holdings.takeUnclaimed()));
    }
    if (active && !inFlight && (heartbeatDue || holdings.hasUnsent()) && link().isWritable()) {
      inFlight =
          link()
              .send(
                  codec.allocate(responseId, holdings.lastSeen(), progress, holdings.takeUnsent()));
      heartbeatDue = false;
    }
  }

  private void beat() {
    while (true) {
      synchronized (this) {
        if (silence.hasPassed()) {
          fail(
              Kind.UNREACHABLE,
              "the ResourceManager has been silent for ten minutes: " + link().status().detail());
        }
        if (failure != null || finished) {
          return;
        }
        heartbeatDue = true;
        sendChanges();
      }
      LockSupport.parkNanos(heartbeatInterval.toNanos());
    }
  }

  private void check(ResourceRequest request, long before, Resource maximum) {
    if (before + request.count() > MOST_CONTAINERS) {
      throw invalid(request, "the limit is " + MOST_CONTAINERS + " containers");
    }
    if (request.isGang()
        && !(request.resourceName().equals(ResourceRequest.ANY) && request.relaxLocality())) {
      throw invalid(request, "a gang cannot name hosts or racks");
    }
    for (String type : request.capability().extras().keySet()) {
      if (!codec.types().contains(type)) {
        throw invalid(request, "the cluster has no " + type + ", only " + codec.types());
      }
    }
    for (String type : codec.types()) {
      long asked = request.capability().get(type);
      if (asked > maximum.get(type)) {
        throw invalid(
            request, asked + " " + type + " is above the cluster's maximum, " + maximum.get(type));
      }
    }
  }

  private static HeddleException invalid(ResourceRequest request, String why) {
    return new HeddleException(Kind.INVALID, "cannot ask for " + request + ": " + why);
  }

  private void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      throwIfFailed();
      wait();
    }
  }

  private void throwIfFailed() {
    if (failure != null) {
      throw new HeddleException(failure.kind(), failure.getMessage());
    }
    if (!refusals.isEmpty()) {
      String reasons = String.join("; ", refusals);
      refusals.clear();
      throw new HeddleException(Kind.INVALID, reasons);
    }
  }

  private void fail(Kind kind, String why) {
    if (failure == null) {
      failure = new HeddleException(kind, why);
    }
    notifyAll();
  }

  private Registration registered() {
    if (registration == null) {
      throw new IllegalStateException("a master must register first");
    }
    return registration;
  }

  private RelayLink link() {
    if (link == null) {
      throw new IllegalStateException("not connected");
    }
    return link;
  }
}
