package dev.heddle.transport;

import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.AllocateAnswerDecoder.UpdatedNodesDecoder;
import dev.heddle.transport.wire.AllocateDecoder;
import dev.heddle.transport.wire.AllocateDecoder.RequestsDecoder;
import dev.heddle.transport.wire.ApplicationFinishedDecoder;
import dev.heddle.transport.wire.ApplicationsHeldDecoder;
import dev.heddle.transport.wire.ClockReadingDecoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.ContainerFinishedDecoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerResizedDecoder;
import dev.heddle.transport.wire.ContainerStartedDecoder;
import dev.heddle.transport.wire.ContainersHeldDecoder;
import dev.heddle.transport.wire.CredentialRenewedDecoder;
import dev.heddle.transport.wire.EndsDeliveredDecoder;
import dev.heddle.transport.wire.FinishMasterDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.HeartbeatDecoder;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.MasterRegisteredDecoder;
import dev.heddle.transport.wire.MasterRegisteredDecoder.ResourceTypesDecoder;
import dev.heddle.transport.wire.MessageHeaderDecoder;
import dev.heddle.transport.wire.NameDecoder;
import dev.heddle.transport.wire.NodeCondition;
import dev.heddle.transport.wire.NodeRefusedDecoder;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.NodeStatusDecoder;
import dev.heddle.transport.wire.PreemptionWarningDecoder;
import dev.heddle.transport.wire.RefusedDecoder;
import dev.heddle.transport.wire.RegisterMasterDecoder;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import dev.heddle.transport.wire.RegisterNodeDecoder.ContainersDecoder;
import dev.heddle.transport.wire.ResizeContainerDecoder;
import dev.heddle.transport.wire.ResizedDecoder;
import dev.heddle.transport.wire.ResyncDecoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import dev.heddle.transport.wire.TextDecoder;
import dev.heddle.transport.wire.TokenDecoder;
import dev.heddle.transport.wire.UnregisterNodeDecoder;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The messages that may travel one way between one kind of sender and the hub. SBE's decoders trust
 * their input, so each message is first checked against its shape here. A test holds these shapes
 * to the schema.
 */
final class Vocabulary {
  private static final long NAME = NameDecoder.lengthMaxValue();
  private static final long TEXT = TextDecoder.lengthMaxValue();
  private static final long TOKEN = TokenDecoder.lengthMaxValue();

  private static final Vocabulary FROM_NODE = fromNode();
  private static final Vocabulary TO_NODE = toNode();
  private static final Vocabulary FROM_MASTER = fromMaster();
  private static final Vocabulary TO_MASTER = toMaster();

  /** By template id. */
  private final @Nullable Shape[] shapes = new Shape[500];

  private Vocabulary() {}

  static Vocabulary from(SenderId.Kind kind) {
    return kind == SenderId.Kind.NODE ? FROM_NODE : FROM_MASTER;
  }

  static Vocabulary to(SenderId.Kind kind) {
    return kind == SenderId.Kind.NODE ? TO_NODE : TO_MASTER;
  }

  /** What is wrong with a message's body, or null if nothing is. */
  @Nullable String fault(
      int templateId, int blockLength, int version, DirectBuffer body, int offset, int end) {
    boolean newer = version > MessageHeaderDecoder.SCHEMA_VERSION;
    Shape shape = templateId >= 0 && templateId < shapes.length ? shapes[templateId] : null;
    if (shape == null) {
      return "message type "
          + templateId
          + (newer
              ? " is from a newer Heddle (schema version " + version + ")"
              : " does not belong on this link");
    }
    int reached = shape.skip(body, offset, end, blockLength);
    if (reached == end || (newer && reached >= 0)) {
      return null;
    }
    return "message type "
        + templateId
        + " is malformed: "
        + (reached < 0 ? Shape.describe(reached) : "bytes follow its last field");
  }

  private Shape add(int templateId, int blockLength) {
    Shape shape = new Shape(blockLength);
    shapes[templateId] = shape;
    return shape;
  }

  private static Shape amounts() {
    return new Shape(Long.BYTES);
  }

  private static Shape names() {
    return new Shape(0).withData(NAME);
  }

  private static Vocabulary fromNode() {
    Vocabulary v = new Vocabulary();
    v.add(RegisterNodeDecoder.TEMPLATE_ID, RegisterNodeDecoder.BLOCK_LENGTH)
        .withGroups(
            new Shape(Long.BYTES).withData(NAME),
            new Shape(ContainersDecoder.sbeBlockLength())
                .withEnum(ContainersDecoder.finishedEncodingOffset(), Flag.values())
                .withData(TOKEN, TEXT))
        .withData(NAME, NAME);
    v.add(HeartbeatDecoder.TEMPLATE_ID, HeartbeatDecoder.BLOCK_LENGTH);
    v.add(ContainerStartedDecoder.TEMPLATE_ID, ContainerStartedDecoder.BLOCK_LENGTH);
    v.add(ContainerFinishedDecoder.TEMPLATE_ID, ContainerFinishedDecoder.BLOCK_LENGTH)
        .withEnum(ContainerFinishedDecoder.fencedEncodingOffset(), Flag.values())
        .withData(TEXT);
    v.add(NodeStatusDecoder.TEMPLATE_ID, NodeStatusDecoder.BLOCK_LENGTH)
        .withEnum(NodeStatusDecoder.healthyEncodingOffset(), Flag.values())
        .withGroups(new Shape(Long.BYTES).withData(NAME))
        .withData(TEXT, TEXT);
    v.add(ApplicationsHeldDecoder.TEMPLATE_ID, ApplicationsHeldDecoder.BLOCK_LENGTH)
        .withGroups(new Shape(ApplicationsHeldDecoder.ApplicationsDecoder.sbeBlockLength()));
    v.add(UnregisterNodeDecoder.TEMPLATE_ID, UnregisterNodeDecoder.BLOCK_LENGTH);
    v.add(ContainerResizedDecoder.TEMPLATE_ID, ContainerResizedDecoder.BLOCK_LENGTH);
    return v;
  }

  private static Vocabulary toNode() {
    Vocabulary v = new Vocabulary();
    v.add(NodeRegisteredDecoder.TEMPLATE_ID, NodeRegisteredDecoder.BLOCK_LENGTH)
        .withGroups(names());
    v.add(NodeRefusedDecoder.TEMPLATE_ID, NodeRefusedDecoder.BLOCK_LENGTH).withData(TEXT);
    v.add(StopContainerDecoder.TEMPLATE_ID, StopContainerDecoder.BLOCK_LENGTH).withData(TEXT);
    v.add(ApplicationFinishedDecoder.TEMPLATE_ID, ApplicationFinishedDecoder.BLOCK_LENGTH);
    v.add(ClockReadingDecoder.TEMPLATE_ID, ClockReadingDecoder.BLOCK_LENGTH);
    v.add(EndsDeliveredDecoder.TEMPLATE_ID, EndsDeliveredDecoder.BLOCK_LENGTH)
        .withGroups(new Shape(ContainerIdDecoder.ENCODED_LENGTH));
    v.add(ResyncDecoder.TEMPLATE_ID, ResyncDecoder.BLOCK_LENGTH).withData(TEXT);
    v.add(ResizeContainerDecoder.TEMPLATE_ID, ResizeContainerDecoder.BLOCK_LENGTH)
        .withGroups(amounts());
    return v;
  }

  private static Vocabulary fromMaster() {
    Vocabulary v = new Vocabulary();
    v.add(RegisterMasterDecoder.TEMPLATE_ID, RegisterMasterDecoder.BLOCK_LENGTH)
        .withData(NAME, NAME);
    v.add(AllocateDecoder.TEMPLATE_ID, AllocateDecoder.BLOCK_LENGTH)
        .withGroups(
            new Shape(RequestsDecoder.sbeBlockLength())
                .withEnum(RequestsDecoder.relaxLocalityEncodingOffset(), Flag.values())
                .withEnum(RequestsDecoder.gangEncodingOffset(), Flag.values())
                .withGroups(amounts())
                .withData(NAME, NAME),
            new Shape(ContainerIdDecoder.ENCODED_LENGTH),
            names(),
            names(),
            new Shape(ContainerIdDecoder.ENCODED_LENGTH).withGroups(amounts()));
    v.add(ContainersHeldDecoder.TEMPLATE_ID, ContainersHeldDecoder.BLOCK_LENGTH)
        .withGroups(
            new Shape(ContainersHeldDecoder.ContainersDecoder.sbeBlockLength()).withData(NAME));
    v.add(FinishMasterDecoder.TEMPLATE_ID, FinishMasterDecoder.BLOCK_LENGTH)
        .withEnum(FinishMasterDecoder.finalStatusEncodingOffset(), MasterOutcome.values())
        .withData(TEXT, NAME);
    return v;
  }

  private static Vocabulary toMaster() {
    Vocabulary v = new Vocabulary();
    v.add(MasterRegisteredDecoder.TEMPLATE_ID, MasterRegisteredDecoder.BLOCK_LENGTH)
        .withGroups(new Shape(ResourceTypesDecoder.sbeBlockLength()).withData(NAME))
        .withData(NAME);
    v.add(GrantedDecoder.TEMPLATE_ID, GrantedDecoder.BLOCK_LENGTH)
        .withEnum(GrantedDecoder.consumedHostRowEncodingOffset(), Flag.values())
        .withEnum(GrantedDecoder.consumedRackRowEncodingOffset(), Flag.values())
        .withGroups(amounts())
        .withData(NAME, NAME, TOKEN);
    v.add(CompletedDecoder.TEMPLATE_ID, CompletedDecoder.BLOCK_LENGTH).withData(TEXT);
    v.add(AllocateAnswerDecoder.TEMPLATE_ID, AllocateAnswerDecoder.BLOCK_LENGTH)
        .withEnum(AllocateAnswerDecoder.commandEncodingOffset(), MasterCommand.values())
        .withGroups(
            amounts(),
            new Shape(UpdatedNodesDecoder.sbeBlockLength())
                .withEnum(UpdatedNodesDecoder.stateEncodingOffset(), NodeCondition.values())
                .withData(NAME, NAME));
    v.add(PreemptionWarningDecoder.TEMPLATE_ID, PreemptionWarningDecoder.BLOCK_LENGTH)
        .withEnum(PreemptionWarningDecoder.withdrawnEncodingOffset(), Flag.values());
    v.add(ResizedDecoder.TEMPLATE_ID, ResizedDecoder.BLOCK_LENGTH).withGroups(amounts());
    v.add(CredentialRenewedDecoder.TEMPLATE_ID, CredentialRenewedDecoder.BLOCK_LENGTH)
        .withData(TOKEN);
    v.add(RefusedDecoder.TEMPLATE_ID, RefusedDecoder.BLOCK_LENGTH).withData(TEXT);
    v.add(MasterFinishedDecoder.TEMPLATE_ID, MasterFinishedDecoder.BLOCK_LENGTH)
        .withEnum(MasterFinishedDecoder.isUnregisteredEncodingOffset(), Flag.values());
    return v;
  }
}
