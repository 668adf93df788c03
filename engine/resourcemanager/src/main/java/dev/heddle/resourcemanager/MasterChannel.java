package dev.heddle.resourcemanager;

/** The way back to a registered master, whatever protocol it speaks. */
interface MasterChannel {
  /** The scheduler has grants or completions for it. */
  void hasNews();

  /** Its outcome has been committed. */
  void unregistered();

  /** Its attempt is over. */
  void ended();
}
