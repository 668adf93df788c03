package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What happened in a replay, under one configuration or two. The same input gives the same. */
public final class ReplayResult {
  final Workload workload;
  final List<Outcome> outcomes;

  ReplayResult(Workload workload, List<Outcome> outcomes) {
    this.workload = workload;
    this.outcomes = List.copyOf(outcomes);
  }

  /** About the configurations, for stderr. The text leaves them out. */
  public List<String> warnings() {
    return outcomes.stream().flatMap(outcome -> outcome.warnings().stream()).distinct().toList();
  }

  /** A report for people, ending in a line break. */
  public String toText() {
    return new TextReport(this).render();
  }

  /** One JSON document, ending in a line break. */
  public String toJson() {
    return JsonReport.render(this);
  }

  /** One page with plots, which needs no other file and has no script. */
  public String toHtml() {
    return new HtmlReport(this).render();
  }

  boolean compares() {
    return outcomes.size() > 1;
  }

  /** What the reports call a configuration when there are two. */
  static String letter(int outcome) {
    return outcome == 0 ? "A" : "B";
  }

  List<String> notesOf(Outcome outcome) {
    return Stream.concat(workload.notes().stream().map(Printable::line), outcome.notes().stream())
        .toList();
  }

  /** Each once, with its configuration's letter if it holds for only one of two. */
  List<String> notes() {
    List<String> notes = new ArrayList<>();
    for (int i = 0; i < outcomes.size(); i++) {
      for (String note : notesOf(outcomes.get(i))) {
        boolean common = outcomes.stream().allMatch(outcome -> notesOf(outcome).contains(note));
        notes.add(common ? note : letter(i) + ": " + note);
      }
    }
    return notes.stream().distinct().toList();
  }
}
