package dev.heddle.core;

import java.util.Arrays;
import java.util.List;

/**
 * What has been asked for and not granted. Amounts are by resource type.
 *
 * @param reservedContainers those of the waiting containers for which a node is being held
 */
public record Backlog(
    long containers, List<Long> amounts, long reservedContainers, List<Long> reservedAmounts) {
  static Backlog of(State state) {
    long[] containers = new long[1];
    double[] amounts = new double[state.types];
    for (Application application : state.applications.all()) {
      application.forEachAsk(
          ask ->
              containers[0] +=
                  add(amounts, state.sizeOfAsk(ask), Math.max(0, state.askTable.count(ask))));
    }
    long reserved = 0;
    double[] reservedAmounts = new double[state.types];
    for (Reservation reservation : state.reservations.all) {
      reserved += add(reservedAmounts, state.sizeOfAsk(reservation.ask), reservation.count);
    }
    return new Backlog(containers[0], boxed(amounts), reserved, boxed(reservedAmounts));
  }

  /** In doubles, because asks may add up to more than a long holds. */
  private static int add(double[] sum, long[] size, int count) {
    for (int type = 0; type < sum.length; type++) {
      sum[type] += (double) size[type] * count;
    }
    return count;
  }

  private static List<Long> boxed(double[] amounts) {
    return Arrays.stream(amounts).mapToObj(amount -> (long) amount).toList();
  }
}
