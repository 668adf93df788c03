package dev.heddle.runtime;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.Subject;
import org.jspecify.annotations.Nullable;

/**
 * Who has made a call.
 *
 * @param token the user's, for {@link Proof#TOKEN} and {@link Proof#COOKIE}
 */
public record Identity(Proof proof, @Nullable AttemptId attempt, Subject.@Nullable User token) {
  static final Identity OPERATOR = new Identity(Proof.SECRET, null, null);
  static final Identity BELIEVED = new Identity(Proof.NAME, null, null);
  static final Identity NOBODY = new Identity(Proof.NONE, null, null);

  /** What the caller has shown. */
  public enum Proof {
    /** The cluster's credential; or nothing, on the loopback of a cluster without a secret. */
    SECRET,
    ATTEMPT,
    TOKEN,
    COOKIE,
    /** The token of a monitoring system. */
    MONITOR,
    /** Nothing, where user names are believed. */
    NAME,
    NONE
  }

  static Identity of(Subject subject) {
    if (subject instanceof Subject.Attempt attempt) {
      return new Identity(Proof.ATTEMPT, attempt.id(), null);
    }
    if (subject instanceof Subject.Monitor) {
      return new Identity(Proof.MONITOR, null, null);
    }
    return subject instanceof Subject.User user
        ? new Identity(user.page() ? Proof.COOKIE : Proof.TOKEN, null, user)
        : OPERATOR;
  }
}
