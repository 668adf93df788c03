package dev.heddle.sort;

/** The job counters to which the collectors add. */
public final class SortCounters {
  /** Records written to spill files, once for each pass. It rises steadily during a long pass. */
  public static final String SPILLED_RECORDS = "SPILLED_RECORDS";

  /** Sorted runs that went to disk, not counting those that merge passes made. */
  public static final String SPILLS = "SPILLS";

  private SortCounters() {}
}
