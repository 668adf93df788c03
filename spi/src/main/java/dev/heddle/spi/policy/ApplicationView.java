package dev.heddle.spi.policy;

/** An application, as a policy sees it. */
public interface ApplicationView {
  /** The number in the application's id. Later applications have higher ones. */
  int number();

  /** The submitted priority. Higher is more urgent. */
  int priority();

  QueueView queue();

  /** What the application's containers hold, its ApplicationMaster's included. */
  Amounts used();
}
