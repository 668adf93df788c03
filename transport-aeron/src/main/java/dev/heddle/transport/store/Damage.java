package dev.heddle.transport.store;

/** This member's files are corrupt. Another member's may not be. */
final class Damage extends StoreException {
  private static final long serialVersionUID = 1;

  Damage(String what) {
    super(what);
  }
}
