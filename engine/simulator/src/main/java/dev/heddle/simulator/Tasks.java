package dev.heddle.simulator;

/**
 * Containers of one job that are all alike.
 *
 * @param phase they are asked for when all of the job's earlier phases have ended
 */
record Tasks(int phase, Need need, int count, long runMillis) {
  static final int MAPS = 0;
  static final int REDUCES = 1;

  Tasks needing(Need other) {
    return new Tasks(phase, other, count, runMillis);
  }
}
