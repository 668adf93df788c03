package dev.heddle.transport;

import io.aeron.Aeron;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.ReservedValueSupplier;
import io.aeron.exceptions.AeronException;
import org.jspecify.annotations.Nullable;

/** A publication that is opened without waiting for the driver, and is busy until then. */
final class AeronWire implements Batch.Wire, AutoCloseable {
  private final AeronEndpoint owner;
  private final Aeron aeron;
  private final long registration;
  private final ReservedValueSupplier replyTo;
  private @Nullable ExclusivePublication publication;
  private boolean failed;
  private long lastSend;

  /**
   * @param replyTo what the other end's {@link ImageReader#replyTo} will say
   */
  AeronWire(AeronEndpoint owner, String channel, int stream, int replyTo) {
    this.owner = owner;
    this.replyTo = (term, offset, length) -> replyTo;
    aeron = owner.aeron;
    registration = aeron.asyncAddExclusivePublication(channel, stream);
    owner.noteOutput();
    DriverTurns turns = owner.turns();
    if (turns != null) {
      turns.needUpkeep();
    }
  }

  boolean isConnected() {
    if (publication == null && !failed) {
      try {
        publication = aeron.getExclusivePublication(registration);
      } catch (AeronException e) {
        // The sender hears nothing, and in time dials again.
        failed = true;
        owner.driver.log(e);
      }
    }
    return publication != null && publication.isConnected();
  }

  @Override
  public boolean offer(Frame frames, int length) {
    if (!isConnected() || publication == null) {
      return false;
    }
    long before = publication.position();
    long result;
    do {
      result = publication.offer(frames.buffer, 0, length, replyTo);
    } while (result == Publication.ADMIN_ACTION);
    DriverTurns turns = owner.turns();
    if (result > 0) {
      owner.noteOutput();
    }
    if (turns != null) {
      if (result < 0) {
        turns.needUpkeep();
      } else if (length <= publication.maxPayloadLength() && isInOneTerm(before, result)) {
        lastSend = turns.sendOne(lastSend);
      } else {
        turns.sendAll();
      }
    }
    return result > 0;
  }

  @Override
  public void close() {
    aeron.asyncRemovePublication(registration);
  }

  private static boolean isInOneTerm(long from, long to) {
    return from / EmbeddedDriver.TERM_BYTES == to / EmbeddedDriver.TERM_BYTES;
  }
}
