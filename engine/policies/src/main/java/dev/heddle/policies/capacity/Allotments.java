package dev.heddle.policies.capacity;

import static dev.heddle.spi.policy.Amounts.MEMORY;
import static dev.heddle.spi.policy.Amounts.VCORES;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Rank;
import java.util.Arrays;
import java.util.List;

/**
 * What each queue is guaranteed and allowed of one label's nodes, for one total. Everything that
 * takes a division or a walk of the tree is worked out here, once, and kept in flat arrays.
 *
 * <p>Use is measured in steps: one step is the dominant share of the smallest container.
 */
final class Allotments {
  /** Keeps a product such as 0.29 * 100 from being rounded down to 28. */
  static final double SLACK = 1e-6;

  // A queue's row in `figures`, which fills half a cache line.
  private static final int PER_GUARANTEE = 0;
  private static final int USER_BASE = 1;
  private static final int USER_FRACTION = 2;
  private static final int USER_MOST = 3;
  private static final int ROW = 4;

  /** In {@code USER_FRACTION}: only {@code USER_MOST} can bind, whatever others use. */
  private static final double FIXED = -1;

  /** Memory and vcores are taken outside the loops that run for every grant. */
  private static final int OTHERS = 2;

  private static final long LOW_HALF = 0xffffffffL;

  final Layout layout;
  final String label;

  /** By queue, then by resource. */
  final double[][] guaranteed;

  final double[][] maximum;

  private final long[] total;
  private final double[] stepsPerUnit;
  private final double step;
  private final double perStep;
  private final double[] figures;

  /** For each queue: its priority's place in the high half, its guarantee's in the low. */
  private final long[] precedence;

  Allotments(Layout layout, String label, Amounts clusterTotal, Sizes sizes) {
    this.layout = layout;
    this.label = label;
    int resources = clusterTotal.size();
    int queues = layout.queues.size();
    total = new long[resources];
    Arrays.setAll(total, clusterTotal::get);
    step = sizes.smallestShare(total);
    perStep = 1 / step;
    stepsPerUnit = new double[resources];
    for (int resource = 0; resource < resources; resource++) {
      boolean measured = sizes.counts(resource) && total[resource] > 0;
      stepsPerUnit[resource] = measured ? 1 / ((double) total[resource] * step) : 0;
    }
    guaranteed = new double[queues][resources];
    maximum = new double[queues][resources];
    figures = new double[queues * ROW];
    precedence = new long[queues];
    Capacity rootMaximum = layout.queues.get(0).claim(label).maximum();
    for (int resource = 0; resource < resources; resource++) {
      guaranteed[0][resource] = (double) total[resource];
      maximum[0][resource] = rootMaximum.below((double) total[resource], resource);
    }
    for (int index = 0; index < queues; index++) {
      divideAmongChildren(index);
      tabulate(index);
    }
  }

  private void divideAmongChildren(int parent) {
    int[] children = layout.children.get(parent);
    if (children.length == 0) {
      return;
    }
    List<Queue.Claim> claims =
        Arrays.stream(children).mapToObj(child -> layout.queues.get(child).claim(label)).toList();
    List<Capacity> guarantees = claims.stream().map(Queue.Claim::guarantee).toList();
    for (int resource = 0; resource < total.length; resource++) {
      double[] parts = Capacity.divide(guaranteed[parent][resource], guarantees, resource);
      for (int i = 0; i < children.length; i++) {
        double most = claims.get(i).maximum().below(maximum[parent][resource], resource);
        maximum[children[i]][resource] = most;
        guaranteed[children[i]][resource] = Math.min(parts[i], most);
      }
    }
  }

  private void tabulate(int index) {
    Queue queue = layout.queues.get(index);
    int row = index * ROW;
    double guarantee = steps(guaranteed[index]);
    figures[row + PER_GUARANTEE] = guarantee > 0 ? 1 / guarantee : 0;
    int priority = queue.parent != null && queue.parent.ordersByPriority ? queue.priority : 0;
    precedence[index] =
        (((long) Integer.MAX_VALUE - priority) << 32)
            | (~Float.floatToRawIntBits((float) guarantee) & LOW_HALF);
    LeafRules leaf = queue.leaf;
    if (leaf == null) {
      return;
    }
    double ceiling = steps(maximum[index]);
    double factor = leaf.userFactor.value();
    double most = factor < 0 || guarantee == 0 ? ceiling : Math.max(guarantee, 1) * factor;
    figures[row + USER_BASE] = Math.max(guarantee, 1);
    if (leaf.userPercent.value() == 100 && queue.userWeights.isEmpty()) {
      figures[row + USER_FRACTION] = FIXED;
      figures[row + USER_MOST] =
          most >= ceiling - SLACK ? Double.POSITIVE_INFINITY : wholeSteps(most);
    } else {
      figures[row + USER_FRACTION] = leaf.userPercent.value() / 100;
      figures[row + USER_MOST] = most;
    }
  }

  boolean isFor(Amounts clusterTotal) {
    long[] known = total;
    for (int resource = OTHERS; resource < known.length; resource++) {
      if (known[resource] != clusterTotal.get(resource)) {
        return false;
      }
    }
    return known[VCORES] == clusterTotal.get(VCORES) && known[MEMORY] == clusterTotal.get(MEMORY);
  }

  /**
   * Queues below their guarantee, then those at or above it, then those with none. Within each:
   * higher priority, then lower use of the guarantee, then the larger guarantee.
   */
  void rank(int index, Amounts used, Rank rank) {
    double perGuarantee = figures[index * ROW + PER_GUARANTEE];
    float use = (float) (perGuarantee == 0 ? steps(used) : steps(used) * perGuarantee);
    long band = perGuarantee == 0 ? 2 : use < 1 ? 0 : 1;
    long order = precedence[index];
    rank.set(
        (band << 32) | (order >>> 32),
        ((long) Float.floatToRawIntBits(use) << 32) | (order & LOW_HALF));
  }

  /**
   * An equal part of what the active users hold, or the minimum percentage of the queue if that is
   * more, but no more than the factor times the guarantee.
   */
  double userLimit(LeafView leaf) {
    int row = leaf.index() * ROW;
    double fraction = figures[row + USER_FRACTION];
    if (fraction == FIXED) {
      return figures[row + USER_MOST];
    }
    // Against the leaf's own share, users who need different resources would block each other.
    double ofUsers = leaf.userShares() * perStep;
    double ofLeaf = steps(leaf.used());
    double used = Math.ceil((ofUsers > ofLeaf ? ofUsers : ofLeaf) - SLACK);
    double size = used < figures[row + USER_BASE] ? figures[row + USER_BASE] : used + 1;
    double equalPart = (steps(leaf.usedByActiveUsers()) + 1) / leaf.activeUserWeight();
    double limit = equalPart > size * fraction ? equalPart : size * fraction;
    return wholeSteps(limit < figures[row + USER_MOST] ? limit : figures[row + USER_MOST]);
  }

  /** Rounds up to whole steps, as a fraction of the total that rounding cannot put below them. */
  private double wholeSteps(double steps) {
    return (Math.ceil(steps - SLACK) + SLACK) * step;
  }

  double steps(Amounts amounts) {
    double[] scale = stepsPerUnit;
    double memory = (double) amounts.get(MEMORY) * scale[MEMORY];
    double vcores = (double) amounts.get(VCORES) * scale[VCORES];
    double most = vcores > memory ? vcores : memory;
    for (int resource = OTHERS; resource < scale.length; resource++) {
      double steps = (double) amounts.get(resource) * scale[resource];
      most = steps > most ? steps : most;
    }
    return most;
  }

  double steps(double[] amounts) {
    double most = 0;
    for (int resource = 0; resource < amounts.length; resource++) {
      most = Math.max(most, amounts[resource] * stepsPerUnit[resource]);
    }
    return most;
  }
}
