package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.transport.wire.CompletedEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedEncoder;
import dev.heddle.transport.wire.PreemptionWarningEncoder;
import dev.heddle.transport.wire.ResizedEncoder;
import java.util.Objects;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** Encodes the scheduler's notices into a master's link, and signs each token as it goes. */
final class NoticeWriter implements NoticeSink {
  private final Cluster cluster;
  private final Clock clock;
  private final Meters meters;
  private final Nodes nodes;
  private final TokenSigner signer;

  /** The epoch's part of every container's number. */
  private final long epochBits;

  private final long[] size;
  private final byte[] token = new byte[TokenSigner.MAX_LENGTH];
  private final MutableDirectBuffer buffer = new ExpandableArrayBuffer(1024);
  private final GrantedEncoder granted = new GrantedEncoder();
  private final CompletedEncoder completed = new CompletedEncoder();
  private @Nullable MasterLink target;

  NoticeWriter(Context context, Nodes nodes) {
    this.cluster = context.cluster();
    this.clock = context.clock();
    this.meters = context.meters();
    this.nodes = nodes;
    signer = new TokenSigner(cluster.keys);
    epochBits = ContainerId.of(new AttemptId(new ApplicationId(0, 0), 0), cluster.epoch, 0).id();
    size = new long[cluster.types.count()];
  }

  TokenSigner.Owner owner(Attempt attempt) {
    return signer.owner(attempt.id, attempt.application.user);
  }

  NoticeSink to(MasterLink link) {
    target = link;
    nodes.granted.fetch(nodes);
    return this;
  }

  @Override
  public boolean granted(
      long number, ContainerView container, boolean usedHostRow, boolean usedRackRow) {
    MasterLink link = Objects.requireNonNull(target);
    if (!link.hasRoom()) {
      return false;
    }
    Node node = nodes.get(container.node());
    granted
        .wrap(buffer, 0)
        .eventNumber(number)
        .httpPort(node.id.port())
        .priority(container.priority())
        .requestId(container.requestId())
        .consumedHostRow(usedHostRow ? Flag.YES : Flag.NO)
        .consumedRackRow(usedRackRow ? Flag.YES : Flag.NO);
    cluster.write(container, granted.containerId());
    var amounts = granted.resourcesCount(size.length);
    for (int type = 0; type < size.length; type++) {
      size[type] = container.resource(type);
      amounts.next().amount(size[type]);
    }
    int tokenLength =
        signer.sign(
            Objects.requireNonNull(link.tokenOwner),
            node.idInTokens,
            epochBits | container.sequence(),
            container.priority(),
            container.requestId(),
            size,
            false,
            clock.wallAt(container.startDeadline()),
            token,
            0);
    granted.putHost(node.host, 0, node.host.length).putRack(node.rack, 0, node.rack.length);
    link.send(granted.putToken(token, 0, tokenLength));
    Objects.requireNonNull(link.attempt).askTimer.granted(meters, container);
    return true;
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    MasterLink link = Objects.requireNonNull(target);
    if (!link.hasRoom()) {
      return false;
    }
    completed.wrap(buffer, 0).eventNumber(number).exitStatus(container.exitStatus());
    cluster.write(container, completed.containerId());
    link.sendUnhurried(completed.diagnostics(container.diagnostics()));
    return true;
  }

  @Override
  public boolean warned(long number, ContainerView container) {
    return warn(number, container, Flag.NO);
  }

  @Override
  public boolean reprieved(long number, ContainerView container) {
    return warn(number, container, Flag.YES);
  }

  @Override
  public boolean resized(long number, ContainerView container) {
    MasterLink link = Objects.requireNonNull(target);
    if (!link.hasRoom()) {
      return false;
    }
    ResizedEncoder resized = new ResizedEncoder().wrap(buffer, 0).eventNumber(number);
    cluster.write(container, resized.containerId());
    var amounts = resized.resourcesCount(size.length);
    for (int type = 0; type < size.length; type++) {
      amounts.next().amount(container.resource(type));
    }
    link.send(resized);
    return true;
  }

  private boolean warn(long number, ContainerView container, Flag withdrawn) {
    MasterLink link = Objects.requireNonNull(target);
    if (!link.hasRoom()) {
      return false;
    }
    PreemptionWarningEncoder warning = new PreemptionWarningEncoder().wrap(buffer, 0);
    cluster.write(container, warning.containerId());
    link.send(warning.eventNumber(number).withdrawn(withdrawn));
    return true;
  }
}
