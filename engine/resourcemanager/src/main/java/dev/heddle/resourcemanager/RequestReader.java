package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Request;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ContainerId;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.AllocateDecoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.Flag;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** Applies an allocate call's requests, releases, blacklist changes and resizes, each by itself. */
final class RequestReader {
  static final int REFUSALS_NAMED = 16;

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Meters meters;
  private final long[] size;
  private final String[] locations = new String[128];
  private final Request row = new Request();
  private final NameCache names = new NameCache();
  private final DirectBuffer name = new UnsafeBuffer(0, 0);
  private final List<String> refusals = new ArrayList<>();
  private int refused;

  RequestReader(Context context) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.meters = context.meters();
    this.size = new long[cluster.types.count()];
  }

  /** Returns why some items were refused, in a list that is valid until the next call. */
  List<String> apply(Attempt attempt, AllocateDecoder message) {
    refusals.clear();
    refused = 0;
    int application = attempt.application.number();
    announceLocations(message);
    for (AllocateDecoder.RequestsDecoder request : message.requests()) {
      request(attempt, request);
    }
    for (AllocateDecoder.ReleasesDecoder release : message.releases()) {
      release(attempt, release.containerId());
    }
    for (AllocateDecoder.BlacklistAdditionsDecoder addition : message.blacklistAdditions()) {
      addition.wrapLocation(name);
      blacklist(application, names.decode(name), true);
    }
    for (AllocateDecoder.BlacklistRemovalsDecoder removal : message.blacklistRemovals()) {
      removal.wrapLocation(name);
      blacklist(application, names.decode(name), false);
    }
    for (AllocateDecoder.ResizesDecoder resize : message.resizes()) {
      resize(attempt, resize);
    }
    if (refused > REFUSALS_NAMED) {
      refusals.add((refused - REFUSALS_NAMED) + " more items of this call are refused");
    }
    return refusals;
  }

  /** Lets the scheduler fetch the rows of many hosts and racks at once. */
  private void announceLocations(AllocateDecoder message) {
    int start = message.limit();
    AllocateDecoder.RequestsDecoder requests = message.requests();
    int count = requests.count() > 1 ? Math.min(requests.count(), locations.length) : 0;
    for (int i = 0; i < count; i++) {
      for (var resources = requests.next().resources(); resources.hasNext(); ) {
        resources.next();
      }
      requests.wrapLocation(name);
      locations[i] = names.decode(name);
      requests.skipLabel();
    }
    scheduler.expect(locations, count);
    message.limit(start);
  }

  private void request(Attempt attempt, AllocateDecoder.RequestsDecoder request) {
    String misfit =
        readSize(request.resources(), AllocateDecoder.RequestsDecoder.ResourcesDecoder::amount);
    request.wrapLocation(name);
    String location = names.decode(name);
    request.wrapLabel(name);
    String label = names.decode(name);
    if (misfit != null) {
      refuse(request, location, misfit);
      return;
    }
    attempt.askTimer.asked(
        meters, request.priority(), request.requestId(), location, request.containers());
    try {
      row.set(
          request.priority(),
          request.requestId(),
          location,
          size,
          request.containers(),
          request.relaxLocality() == Flag.YES);
      scheduler.request(
          attempt.application.number(), row.label(label).gang(request.gang() == Flag.YES));
    } catch (RefusedException e) {
      refuse(request, location, e.getMessage());
    }
  }

  /** A container that has completed already is no mistake: the master may not have heard yet. */
  private void release(Attempt attempt, ContainerIdDecoder id) {
    if (isTask(attempt, id, "release")) {
      scheduler.release(id.application(), id.attempt(), cluster.serial(id));
    }
  }

  private void resize(Attempt attempt, AllocateDecoder.ResizesDecoder resize) {
    ContainerIdDecoder id = resize.containerId();
    String misfit =
        readSize(resize.resources(), AllocateDecoder.ResizesDecoder.ResourcesDecoder::amount);
    if (misfit != null) {
      refuse("resize", id, misfit);
    } else if (isTask(attempt, id, "resize")) {
      try {
        scheduler.resize(id.application(), id.attempt(), cluster.serial(id), size);
      } catch (RefusedException e) {
        refuse("resize", id, e.getMessage());
      }
    }
  }

  /** Reads a list of amounts into {@link #size}. Returns why it cannot be used, or null. */
  private <T> @Nullable String readSize(Iterable<T> resources, ToLongFunction<T> amount) {
    Arrays.fill(size, 0);
    int amounts = 0;
    for (T resource : resources) {
      if (amounts < size.length) {
        size[amounts] = amount.applyAsLong(resource);
      }
      amounts++;
    }
    return amounts > size.length
        ? "it has " + amounts + " amounts, and the cluster " + size.length + " types"
        : null;
  }

  /** Refuses the change unless the container is the application's, and not its master's. */
  private boolean isTask(Attempt attempt, ContainerIdDecoder id, String change) {
    ContainerId own = attempt.container;
    if (!cluster.owns(id) || id.application() != attempt.application.number()) {
      refuse(change, id, "it is not this application's");
      return false;
    }
    if (own != null
        && id.attempt() == attempt.id.attempt()
        && cluster.serial(id) == cluster.serial(own)) {
      refuse(change, id, "the ApplicationMaster itself runs in it");
      return false;
    }
    return true;
  }

  private void blacklist(int application, String location, boolean listed) {
    try {
      scheduler.blacklist(application, location, listed);
    } catch (RefusedException e) {
      if (countRefusal()) {
        refusals.add(
            "the blacklist change for %s is refused: %s"
                .formatted(Printable.quote(location), e.getMessage()));
      }
    }
  }

  private void refuse(
      AllocateDecoder.RequestsDecoder request, String location, @Nullable String why) {
    if (countRefusal()) {
      refusals.add(
          "the request with priority %s and id %s at %s is refused: %s"
              .formatted(request.priority(), request.requestId(), Printable.quote(location), why));
    }
  }

  private void refuse(String change, ContainerIdDecoder id, @Nullable String why) {
    if (countRefusal()) {
      refusals.add("the " + change + " of " + describe(id) + " is refused: " + why);
    }
  }

  /** Returns whether this one is still to be named. */
  private boolean countRefusal() {
    return ++refused <= REFUSALS_NAMED;
  }

  private static String describe(ContainerIdDecoder id) {
    return Objects.toString(WireIds.readOrNull(id), "a container with a malformed id");
  }
}
