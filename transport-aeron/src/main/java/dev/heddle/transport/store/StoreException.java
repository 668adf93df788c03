package dev.heddle.transport.store;

/** The store cannot go on. The message names the cause and the remedy, in one line. */
public class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  StoreException(String message) {
    super(message);
  }

  StoreException(String message, Throwable cause) {
    super(message, cause);
  }

  static StoreException newer(Object what, int version, int known) {
    return new StoreException(
        "%s has format version %d, and this release reads up to %d; run a newer release of Heddle"
            .formatted(what, version, known));
  }
}
