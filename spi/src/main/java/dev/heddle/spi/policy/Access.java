package dev.heddle.spi.policy;

/** What a caller may be permitted to do in a queue. */
public enum Access {
  SUBMIT,
  /** Kill, move or reprioritise other users' applications. */
  ADMINISTER
}
