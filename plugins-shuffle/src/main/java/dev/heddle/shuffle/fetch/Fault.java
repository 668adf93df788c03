package dev.heddle.shuffle.fetch;

/** Why a fetch failed. */
public enum Fault {
  /** This one output is missing or corrupt. */
  OUTPUT,
  /** The service is not there, hangs, breaks off or does not know the job. */
  SERVICE,
  /** The service has too many connections. */
  BUSY,
  /** Something else listens there, or another version. Trying again cannot help. */
  INCOMPATIBLE
}
