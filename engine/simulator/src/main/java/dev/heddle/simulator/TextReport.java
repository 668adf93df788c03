package dev.heddle.simulator;

import java.util.List;

/** A replay's figures for a terminal. */
final class TextReport {
  private final ReplayResult result;
  private final Tables tables;
  private final StringBuilder text = new StringBuilder();

  TextReport(ReplayResult result) {
    this.result = result;
    this.tables = new Tables(result);
  }

  String render() {
    Outcome first = result.outcomes.get(0);
    text.append(
        Words.format(
            "Replayed the %s trace on %s",
            result.workload.format().title,
            Words.count(result.workload.cluster().nodes().size(), "node")));
    if (result.compares()) {
      text.append(".\n");
      for (int i = 0; i < result.outcomes.size(); i++) {
        Outcome outcome = result.outcomes.get(i);
        text.append(
            Words.format(
                "%s: %s, %s policy\n", ReplayResult.letter(i), outcome.title(), outcome.policy()));
      }
    } else {
      text.append(" under the ").append(first.policy()).append(" policy.\n");
    }
    table(tables.summary());
    table(tables.resources());
    if (result.outcomes.stream().anyMatch(outcome -> outcome.queues().size() > 1)
        && !tables.usedQueues().isEmpty()) {
      table(tables.queues());
      text.append("Mean and peak are shares of the cluster's ")
          .append(tables.measure(first).name())
          .append(".\n");
    }
    list("Unsatisfiable", tables.refusals());
    list("Notes", result.notes());
    return text.toString();
  }

  private void table(List<List<String>> rows) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    text.append('\n');
    for (List<String> row : rows) {
      if (row.stream().allMatch(String::isEmpty)) {
        continue;
      }
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        text.append(i == 0 ? row.get(i) + padding : "  " + padding + row.get(i));
      }
      text.append('\n');
    }
  }

  private void list(String heading, List<String> items) {
    if (!items.isEmpty()) {
      text.append('\n').append(heading).append('\n');
      items.forEach(item -> text.append("- ").append(item).append('\n'));
    }
  }
}
