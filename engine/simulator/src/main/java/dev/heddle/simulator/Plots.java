package dev.heddle.simulator;

import dev.heddle.simulator.Outcome.Queue;
import dev.heddle.simulator.Outcome.Resource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A report's figures. Each draws every configuration on the same axes, as do all that show time.
 */
final class Plots {
  private static final int POINTS = 200;

  private final List<Outcome> outcomes;
  private final Tables tables;
  private final long spanMillis;
  private final Axis time;
  private final Axis waits;

  Plots(List<Outcome> outcomes, Tables tables) {
    this.outcomes = outcomes;
    this.tables = tables;
    spanMillis = outcomes.stream().mapToLong(Outcome::spanMillis).max().orElse(0);
    time = Axis.time(spanMillis);
    waits = Axis.durations(outcomes.stream().mapToLong(o -> o.total().waits.max()).max().orElse(0));
  }

  String utilisation(int index) {
    List<double[]> curves = each(o -> shares(o.total(), o.resources().get(index)));
    Plot plot = new Plot(time, Axis.shares(Math.max(1, highest(curves))));
    draw(plot, curves);
    return plot.figure(
        outcomes.get(0).resources().get(index).name(),
        "mean "
            + remark(
                each(
                    o -> {
                      Resource resource = o.resources().get(index);
                      return Words.percent(o.share(o.total(), resource))
                          + (resource.counted() ? "" : " (not counted)");
                    })));
  }

  String backlog() {
    List<double[]> curves = each(o -> o.total().waiting.means(spanMillis, POINTS));
    Plot plot = new Plot(time, Axis.counts(highest(curves)));
    draw(plot, curves);
    return plot.figure("Containers waiting", "over time");
  }

  String containerWaits() {
    return distribution(waits, each(o -> o.total().waits))
        .figure("Containers started", "within a wait of");
  }

  String jobTimes() {
    List<Durations> times = each(o -> o.total().jobTimes);
    Axis axis = Axis.durations(times.stream().mapToLong(Durations::max).max().orElse(0));
    return distribution(axis, times).figure("Jobs finished", "within this time of arriving");
  }

  /** A queue under each configuration; empty where one lacks it. */
  String queueShare(String path, List<Optional<Queue>> queues) {
    List<double[]> curves = new ArrayList<>();
    List<String> guarantees = new ArrayList<>();
    double[] guaranteed = new double[queues.size()];
    double[] ceilings = new double[queues.size()];
    for (int i = 0; i < queues.size(); i++) {
      Queue queue = queues.get(i).orElse(null);
      Resource resource = tables.measure(outcomes.get(i));
      curves.add(queue == null ? new double[0] : shares(queue.tally(), resource));
      if (queue == null) {
        guarantees.add("no such queue");
        continue;
      }
      double capacity = (double) Math.max(1, resource.capacity());
      long ceiling = queue.ceiling().get(resource.index());
      guaranteed[i] = queue.guarantee().orElse(0) * (double) resource.unlabelled() / capacity;
      ceilings[i] = ceiling < resource.unlabelled() ? (double) ceiling / capacity : 0;
      guarantees.add(queue.guarantee().isPresent() ? Words.percent(guaranteed[i]) : "not a share");
    }
    Axis up = Axis.shares(Math.max(highest(curves), highest(List.of(guaranteed))));
    Plot plot = new Plot(time, up);
    draw(plot, curves);
    for (int i = 0; i < queues.size(); i++) {
      if (guaranteed[i] > 0) {
        plot.level(style(i) + " guarantee", guaranteed[i]);
      }
      if (ceilings[i] > 0 && ceilings[i] <= up.max()) {
        plot.level(style(i) + " ceiling", ceilings[i]);
      }
    }
    return plot.figure(path, "guarantee " + remark(guarantees));
  }

  String queueWaits(List<Optional<Queue>> queues) {
    List<Durations> all =
        queues.stream()
            .map(queue -> queue.map(q -> q.tally().waits).orElseGet(Durations::new))
            .toList();
    List<String> tails =
        all.stream()
            .map(each -> each.count() == 0 ? "none ran" : Words.duration(each.percentile(99)))
            .toList();
    return distribution(waits, all)
        .figure("Its containers started", "within a wait of; p99 " + remark(tails));
  }

  static String style(int outcome) {
    return outcome == 0 ? "a" : "b";
  }

  private static Plot distribution(Axis axis, List<Durations> all) {
    Plot plot = new Plot(axis, Axis.shares(1));
    for (int i = 0; i < all.size(); i++) {
      Durations durations = all.get(i);
      if (durations.count() > 0) {
        double[] shares = new double[POINTS];
        Arrays.setAll(
            shares, at -> durations.shareWithin(Math.round(axis.valueAt(at / (POINTS - 1.0)))));
        plot.curve(style(i), shares, false);
      }
    }
    return plot;
  }

  private double[] shares(Tally tally, Resource resource) {
    return Arrays.stream(tally.held(resource.index()).means(spanMillis, POINTS))
        .map(level -> level / (double) Math.max(1, resource.capacity()))
        .toArray();
  }

  private static void draw(Plot plot, List<double[]> curves) {
    for (int i = 0; i < curves.size(); i++) {
      if (curves.get(i).length > 0) {
        plot.curve(style(i), curves.get(i), true);
      }
    }
  }

  private static double highest(List<double[]> curves) {
    return curves.stream().flatMapToDouble(Arrays::stream).max().orElse(0);
  }

  private <T> List<T> each(Function<Outcome, T> figure) {
    return outcomes.stream().map(figure).toList();
  }

  private static String remark(List<String> figures) {
    return figures.size() == 1
        ? figures.get(0)
        : IntStream.range(0, figures.size())
            .mapToObj(i -> ReplayResult.letter(i) + " " + figures.get(i))
            .collect(Collectors.joining(", "));
  }
}
