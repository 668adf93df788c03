package dev.heddle.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.client.RequestTable.Grant;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Crossings that take several hosts, or a lost node, to bring about. */
class HoldingsTest {
  private static final ResourceRequest TOTAL = ResourceRequest.of(Resource.of(1, 1), 1);
  private static final ContainerId ID = ContainerId.of(AttemptId.parse("appattempt_1_1_1"), 0, 2);

  private final Holdings holdings = new Holdings();

  @Test
  void aGrantThatDiesUnseenIsAskedForAgain() {
    ResourceRequest host = TOTAL.withResourceName("a");
    ResourceRequest rack = TOTAL.withResourceName("/r");
    send(host, rack, TOTAL);
    holdings.granted(1, grantOn("a", true, true));
    holdings.completed(2, ContainerStatus.completed(ID, ExitStatus.ABORTED, "lost"));
    assertThat(holdings.lastSeen()).isZero();

    assertThat(holdings.handOver().hasNews()).isFalse();

    assertThat(holdings.lastSeen()).isEqualTo(2);
    assertThat(holdings.takeUnsent().requests()).containsExactlyInAnyOrder(host, rack, TOTAL);
  }

  @Test
  void aGrantOnAHostThatIsNoLongerAllowedIsReleased() {
    ResourceRequest strict = TOTAL.withRelaxLocality(false);
    send(TOTAL.withResourceName("a"), strict);
    holdings.granted(1, grantOn("a", true, false));
    send(TOTAL.withResourceName("a").withCount(0), TOTAL.withResourceName("b"));

    assertThat(holdings.handOver().granted()).isEmpty();

    MasterCodec.Changes changes = holdings.takeUnsent();
    assertThat(changes.releases()).containsExactly(ID);
    assertThat(changes.requests()).containsExactly(strict);
  }

  @Test
  void aRowThatTheManagerHadYetToSeeIsLoweredAndSent() {
    send(TOTAL.withCount(2));
    holdings.granted(1, grantOn("a", false, false));
    send(TOTAL.withResourceName("a"));

    assertThat(holdings.handOver().granted()).hasSize(1);

    assertThat(holdings.takeUnsent().requests())
        .containsExactly(TOTAL.withResourceName("a").withCount(0));
    assertThat(holdings.requests.count(TOTAL)).isEqualTo(1);
  }

  @Test
  void aNewManagerIsToldWhatIsHeldAndWantedAndEachEndComesOnce() {
    send(TOTAL.withCount(3));
    holdings.granted(1, grantOn("a", false, false));
    holdings.handOver();
    holdings.release(ID);
    holdings.blacklist("b", true);
    holdings.takeUnsent();
    ContainerId unseen = ContainerId.of(ID.attemptId(), 0, 3);
    holdings.granted(
        2,
        new Grant(
            Container.builder(unseen, new NodeId("a", 1), TOTAL.capability()).build(),
            "/r",
            false,
            false));

    holdings.reset();

    assertThat(holdings.takeUnclaimed()).containsOnlyKeys(ID);
    assertThat(holdings.takeUnsent())
        .isEqualTo(
            new MasterCodec.Changes(
                List.of(TOTAL.withCount(2)), List.of(ID), List.of("b"), List.of(), Map.of()));
    holdings.completed(1, ContainerStatus.completed(ID, 7, ""));
    holdings.completed(2, ContainerStatus.completed(ID, ExitStatus.ABORTED, ""));
    Allocation allocation = holdings.handOver();
    assertThat(allocation.granted()).isEmpty();
    assertThat(allocation.completed()).extracting(ContainerStatus::exitStatus).containsExactly(7);
  }

  private void send(ResourceRequest... requests) {
    for (ResourceRequest request : requests) {
      holdings.requests.set(request);
    }
    holdings.takeUnsent();
  }

  private static Grant grantOn(String host, boolean tookHostRow, boolean tookRackRow) {
    Container container = Container.builder(ID, new NodeId(host, 1), TOTAL.capability()).build();
    return new Grant(container, "/r", tookHostRow, tookRackRow);
  }

  @Test
  void aWarningThatIsWithdrawnBeforeItIsSeenIsNoNews() {
    holdings.warned(1, ID, false);
    holdings.warned(2, ID, true);
    assertThat(holdings.handOver().hasNews()).isFalse();
    holdings.warned(3, ID, false);
    assertThat(holdings.handOver().preemptionWarnings()).containsExactly(ID);
    holdings.warned(4, ID, true);
    assertThat(holdings.handOver().reprieves()).containsExactly(ID);
    assertThat(holdings.lastSeen()).isEqualTo(4);
  }
}
