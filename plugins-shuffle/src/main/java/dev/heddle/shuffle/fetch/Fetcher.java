package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.fetch.Agenda.Service;
import dev.heddle.shuffle.fetch.Agenda.Wanted;
import dev.heddle.shuffle.format.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A thread that visits one service after another, and fetches all that is wanted of each. */
final class Fetcher<T> implements Runnable {
  private final Fetch<T> fetch;
  private final Agenda<T> agenda;
  private final Sink<T> sink;
  private volatile @Nullable Connection connection;

  Fetcher(Fetch<T> fetch, Agenda<T> agenda, Sink<T> sink) {
    this.fetch = fetch;
    this.agenda = agenda;
    this.sink = sink;
  }

  @Override
  public void run() {
    try {
      ByteBuffer inbox = ByteBuffer.allocateDirect(Connection.INBOX_BYTES);
      for (Service<T> service; (service = agenda.startVisit()) != null; ) {
        agenda.endVisit(service, !visit(service, inbox));
      }
    } catch (IOException | InterruptedException | RuntimeException | Error e) {
      fetch.fail(e);
    }
  }

  /** Ends a wait for a service. The agenda must be closed first. */
  void hangUp() {
    Connection open = connection;
    if (open != null) {
      open.close();
    }
  }

  /** Returns whether all went well. */
  private boolean visit(Service<T> service, ByteBuffer inbox)
      throws IOException, InterruptedException {
    Deque<Wanted<T>> batch = new ArrayDeque<>();
    try (Connection link = new Connection(fetch.partition, fetch.settings, inbox)) {
      connection = link;
      batch = agenda.nextBatch(service);
      if (!batch.isEmpty()) {
        link.open(service.address.getHostString(), service.address.getPort(), service.pin);
      }
      while (!batch.isEmpty()) {
        if (!fetchBatch(service, link, batch)) {
          return false;
        }
        batch = agenda.nextBatch(service);
      }
      return true;
    } catch (FetchException e) {
      sink.failed();
      for (Wanted<T> wanted : agenda.serviceFailed(service, batch, e)) {
        sink.lost(wanted.output, cause(service, wanted, e), e.fault);
      }
      return false;
    }
  }

  private boolean fetchBatch(Service<T> service, Connection link, Deque<Wanted<T>> batch)
      throws IOException, InterruptedException {
    link.request(batch.stream().map(wanted -> wanted.name).toList());
    boolean well = true;
    while (!batch.isEmpty()) {
      Wanted<T> wanted = batch.getFirst();
      Segment segment = null;
      try {
        segment = link.nextSegment();
        fetch.deliver(wanted.map, sink.receive(wanted.output, segment, link));
        batch.removeFirst();
      } catch (FetchException e) {
        // A segment that breaks off each time may lie on a bad part of a disk.
        boolean brokeOff = segment != null && e.silentMillis == 0;
        if ((e.fault == Fault.OUTPUT || brokeOff)
            && agenda.outputFailed(service, batch.removeFirst())) {
          sink.lost(wanted.output, cause(service, wanted, e), Fault.OUTPUT);
        }
        if (e.fault != Fault.OUTPUT) {
          throw e;
        }
        sink.failed();
        well = false;
      }
      agenda.answered(service);
    }
    return well;
  }

  private String cause(Service<T> service, Wanted<T> wanted, FetchException failure) {
    return "cannot fetch the output of map %d from %s:%d: %s"
        .formatted(
            wanted.map,
            service.address.getHostString(),
            service.address.getPort(),
            failure.getMessage());
  }
}
