package dev.heddle.hadoop;

import dev.heddle.protocol.HeddleException;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Refusals as Hadoop's clients expect them. They travel as a class name and a stack trace. */
public final class Refusals {
  private Refusals() {}

  public static YarnException of(HeddleException refusal) {
    return terse(new YarnException(refusal.getMessage()));
  }

  /** For a call of Hadoop's protocols that Heddle does not serve. */
  public static YarnException unsupported(String call, String why) {
    return terse(new YarnException("Heddle does not support " + call + ": " + why));
  }

  /** Drops the server's stack, which would bury the message in the user's terminal. */
  public static <T extends Exception> T terse(T refusal) {
    refusal.setStackTrace(new StackTraceElement[0]);
    return refusal;
  }
}
