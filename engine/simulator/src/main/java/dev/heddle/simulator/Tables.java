package dev.heddle.simulator;

import dev.heddle.simulator.Outcome.Queue;
import dev.heddle.simulator.Outcome.Resource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The tables that the text and the page both show. The first row of each is its header. */
final class Tables {
  static final int REASONS_SHOWN = 8;

  private final ReplayResult result;
  private final List<Outcome> outcomes;

  Tables(ReplayResult result) {
    this.result = result;
    this.outcomes = result.outcomes;
  }

  List<List<String>> summary() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(result.compares() ? List.of("", "A", "B") : List.of("", ""));
    rows.add(row("Jobs", o -> Words.number(o.total().jobs)));
    if (outcomes.stream().anyMatch(o -> o.total().rejectedJobs > 0)) {
      rows.add(row("Jobs rejected", o -> Words.number(o.total().rejectedJobs)));
    }
    rows.add(row("Containers requested", o -> Words.number(o.total().requested)));
    rows.add(row("Allocated", o -> Words.number(o.total().allocated())));
    rows.add(row("Unsatisfiable", o -> Words.number(o.total().unsatisfiable)));
    if (outcomes.stream().anyMatch(o -> o.total().preempted > 0)) {
      rows.add(row("Preempted", o -> Words.number(o.total().preempted)));
      rows.add(row("Container time lost", o -> Words.duration(Math.round(o.total().lostMillis))));
    }
    for (int percent : new int[] {50, 90, 99}) {
      rows.add(row("Wait p" + percent, o -> percentile(o.total().waits, percent)));
    }
    rows.add(row("Longest wait", o -> Words.duration(o.total().waits.max())));
    rows.add(row("Job time p50", o -> percentile(o.total().jobTimes, 50)));
    rows.add(row("Job time p99", o -> percentile(o.total().jobTimes, 99)));
    rows.add(row("Last container ends", o -> Words.duration(o.spanMillis())));
    return rows;
  }

  private List<String> row(String name, Function<Outcome, String> figure) {
    List<String> row = new ArrayList<>(List.of(name));
    outcomes.forEach(outcome -> row.add(figure.apply(outcome)));
    return row;
  }

  List<List<String>> resources() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(lettered("Resource", "", "Capacity", "Peak", "Utilisation"));
    for (int index = 0; index < outcomes.get(0).resources().size(); index++) {
      for (int i = 0; i < outcomes.size(); i++) {
        Outcome outcome = outcomes.get(i);
        Resource resource = outcome.resources().get(index);
        rows.add(
            lettered(
                i == 0 ? resource.name() : "",
                ReplayResult.letter(i),
                Words.number(resource.capacity()),
                Words.number(outcome.total().held(index).peak()),
                Words.percent(outcome.share(outcome.total(), resource))));
      }
    }
    return rows;
  }

  /** The resource in which shares are shown: the first configuration's busiest. */
  Resource measure(Outcome outcome) {
    return outcome.resources().get(outcomes.get(0).busiest().index());
  }

  /** The leaves that got jobs, each under every configuration that has it; the busiest first. */
  Map<String, List<Optional<Queue>>> usedQueues() {
    Map<String, List<Optional<Queue>>> byPath = new LinkedHashMap<>();
    for (int i = 0; i < outcomes.size(); i++) {
      for (Queue queue : outcomes.get(i).queues()) {
        byPath
            .computeIfAbsent(
                queue.path(),
                path -> new ArrayList<>(Collections.nCopies(outcomes.size(), Optional.empty())))
            .set(i, Optional.of(queue));
      }
    }
    Map<String, List<Optional<Queue>>> used = new LinkedHashMap<>();
    byPath.entrySet().stream()
        .filter(entry -> requested(entry.getValue()) > 0)
        .sorted(Comparator.comparingLong(entry -> -requested(entry.getValue())))
        .forEachOrdered(entry -> used.put(entry.getKey(), entry.getValue()));
    return used;
  }

  private static long requested(List<Optional<Queue>> queues) {
    return queues.stream()
        .flatMap(Optional::stream)
        .mapToLong(queue -> queue.tally().requested)
        .sum();
  }

  List<List<String>> queues() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        lettered(
            "Queue",
            "",
            "Guarantee",
            "Mean",
            "Peak",
            "Jobs",
            "Allocated",
            "Unsatisfiable",
            "Preempted",
            "Wait p50",
            "Wait p99"));
    usedQueues()
        .forEach(
            (path, queues) -> {
              String name = path;
              for (int i = 0; i < queues.size(); i++) {
                if (queues.get(i).isPresent()) {
                  rows.add(queueRow(name, i, queues.get(i).get()));
                  name = "";
                }
              }
            });
    return rows;
  }

  private List<String> queueRow(String name, int index, Queue queue) {
    Outcome outcome = outcomes.get(index);
    Tally tally = queue.tally();
    return lettered(
        name,
        ReplayResult.letter(index),
        queue.guarantee().isPresent() ? Words.percent(queue.guarantee().getAsDouble()) : "-",
        Words.percent(outcome.share(tally, measure(outcome))),
        Words.percent(outcome.peakShare(tally, measure(outcome))),
        Words.number(tally.jobs),
        Words.number(tally.allocated()),
        Words.number(tally.unsatisfiable),
        Words.number(tally.preempted),
        percentile(tally.waits, 50),
        percentile(tally.waits, 99));
  }

  /** The commonest reasons why containers never ran, as lines. */
  List<String> refusals() {
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < outcomes.size(); i++) {
      String prefix = result.compares() ? ReplayResult.letter(i) + ": " : "";
      List<Refusals.Refusal> all = outcomes.get(i).refusals();
      for (Refusals.Refusal refusal : all.subList(0, Math.min(all.size(), REASONS_SHOWN))) {
        lines.add(
            Words.format(
                "%s%s, first in %s: %s",
                prefix,
                Words.count(refusal.containers(), "container"),
                refusal.example(),
                refusal.reason()));
      }
      long rest = all.stream().skip(REASONS_SHOWN).mapToLong(Refusals.Refusal::containers).sum();
      if (rest > 0) {
        lines.add(
            Words.format(
                "%s%,d more, for %s that --json lists",
                prefix, rest, Words.count(all.size() - REASONS_SHOWN, "reason")));
      }
    }
    return lines;
  }

  /** A row whose second cell, the configuration's letter, is there only in a comparison. */
  private List<String> lettered(String... cells) {
    List<String> row = new ArrayList<>(List.of(cells));
    if (!result.compares()) {
      row.remove(1);
    }
    return row;
  }

  private static String percentile(Durations durations, int percent) {
    return durations.count() == 0 ? "-" : Words.duration(durations.percentile(percent));
  }
}
