package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;

/** A replay as one page. Its content security policy would stop any script or fetch. */
final class HtmlReport {
  private static final int QUEUES_PLOTTED = 40;

  private final ReplayResult result;
  private final Tables tables;
  private final Plots plots;
  private final StringBuilder page = new StringBuilder();

  HtmlReport(ReplayResult result) {
    this.result = result;
    this.tables = new Tables(result);
    this.plots = new Plots(result.outcomes, tables);
  }

  String render() {
    head();
    page.append("<div class=\"pair\">\n");
    table(tables.summary());
    page.append("<div>\n");
    table(tables.resources());
    page.append("</div></div>\n");
    list("Containers that never ran", tables.refusals());

    section("Utilisation", "The share of the cluster that containers hold, over time.");
    page.append("<div class=\"pair\">\n");
    result
        .outcomes
        .get(0)
        .resources()
        .forEach(each -> page.append(plots.utilisation(each.index())));
    page.append(plots.backlog()).append("</div>\n");

    section("Waits", "Further up and to the left is better. Time is on a logarithmic scale.");
    page.append("<div class=\"pair\">\n").append(plots.containerWaits()).append(plots.jobTimes());
    page.append("</div>\n");

    queues();
    list("What the replay assumed", result.notes());
    list("Warnings about the configuration", result.warnings());
    return page.append("</main>\n</body>\n</html>\n").toString();
  }

  private void head() {
    Workload workload = result.workload;
    String title = "Replay of " + Printable.line(workload.name());
    page.append(
            """
            <!DOCTYPE html>
            <html lang="en">
            <head>
            <meta charset="utf-8"/>
            <meta name="viewport" content="width=device-width, initial-scale=1"/>
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'"/>
            """)
        .append(Html.element("title", title))
        .append("\n<style>\n")
        .append(styleSheet())
        .append("</style>\n</head>\n<body>\n<main>\n")
        .append(Html.element("h1", title))
        .append(
            Html.element(
                "p",
                Words.format(
                    "%s trace, on %s, at load %s.",
                    workload.format().title,
                    Words.count(workload.cluster().nodes().size(), "node"),
                    BigDecimal.valueOf(workload.load()).stripTrailingZeros().toPlainString())))
        .append("\n<div class=\"legend\">");
    for (int i = 0; i < result.outcomes.size(); i++) {
      Outcome outcome = result.outcomes.get(i);
      String letter = result.compares() ? ReplayResult.letter(i) + ": " : "";
      key(Plots.style(i), letter + outcome.title() + ", " + outcome.policy() + " policy");
    }
    page.append("</div>\n");
  }

  private void queues() {
    var used = tables.usedQueues();
    if (used.isEmpty()) {
      return;
    }
    section(
        "Queue shares",
        Words.format(
            "Each queue's share of the cluster's %s, and its waits. %s",
            tables.measure(result.outcomes.get(0)).name(),
            used.size() > QUEUES_PLOTTED
                ? "The " + QUEUES_PLOTTED + " that asked for most are plotted."
                : "Queues that got no jobs are left out."));
    table(tables.queues());
    page.append("<p class=\"keys\">");
    key("held", "held");
    key("guarantee", "guarantee");
    key("ceiling", "maximum, where it is in range");
    page.append("</p>\n<div class=\"pair\">\n");
    used.entrySet().stream()
        .limit(QUEUES_PLOTTED)
        .forEachOrdered(
            queue ->
                page.append(plots.queueShare(queue.getKey(), queue.getValue()))
                    .append(plots.queueWaits(queue.getValue())));
    page.append("</div>\n");
  }

  private void key(String style, String text) {
    page.append("<span><i class=\"").append(style).append("\"></i>");
    page.append(Html.escape(text)).append("</span>");
  }

  private void section(String heading, String explanation) {
    page.append(Html.element("h2", heading)).append(Html.element("p", explanation)).append('\n');
  }

  private void table(List<List<String>> rows) {
    page.append("<div class=\"table\"><table>\n");
    for (int i = 0; i < rows.size(); i++) {
      List<String> row = rows.get(i);
      if (!row.stream().allMatch(String::isEmpty)) {
        page.append(i > 0 && row.get(0).isEmpty() ? "<tr class=\"same\">" : "<tr>");
        for (String cell : row) {
          page.append(Html.element(i == 0 ? "th" : "td", cell));
        }
        page.append("</tr>\n");
      }
    }
    page.append("</table></div>\n");
  }

  private void list(String heading, List<String> items) {
    if (!items.isEmpty()) {
      page.append(Html.element("h2", heading)).append("\n<ul>\n");
      items.forEach(item -> page.append(Html.element("li", item)).append('\n'));
      page.append("</ul>\n");
    }
  }

  private static String styleSheet() {
    try (InputStream in =
        Objects.requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
