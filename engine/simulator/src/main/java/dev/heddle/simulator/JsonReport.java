package dev.heddle.simulator;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.heddle.simulator.Outcome.Resource;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;

/** A replay's figures for scripts. */
final class JsonReport {
  private JsonReport() {}

  static String render(ReplayResult result) {
    ObjectNode json = of(result, result.outcomes.get(0));
    if (result.compares()) {
      json.set("compared", of(result, result.outcomes.get(1)));
    }
    return json.toPrettyString() + "\n";
  }

  private static ObjectNode of(ReplayResult result, Outcome outcome) {
    Tally total = outcome.total();
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    json.put("format", result.workload.format().name().toLowerCase(Locale.ROOT))
        .put("policy", outcome.policy())
        .put("nodes", result.workload.cluster().nodes().size());
    putTally(json, total);
    var reasons = json.putArray("unsatisfiableReasons");
    for (Refusals.Refusal refusal : outcome.refusals()) {
      reasons
          .addObject()
          .put("reason", refusal.reason())
          .put("containers", refusal.containers())
          .put("example", refusal.example());
    }
    Resource busiest = outcome.busiest();
    json.put("simulatedSeconds", seconds(outcome.spanMillis()))
        .put("utilisation", fraction(outcome.utilisation()))
        .put("busiestResource", busiest.name());
    ObjectNode uses = json.putObject("resources");
    for (Resource resource : outcome.resources()) {
      uses.putObject(resource.name())
          .put("capacity", resource.capacity())
          .put("counted", resource.counted())
          .put("granted", total.granted.get(resource.index()))
          .put("peak", total.held(resource.index()).peak())
          .put("utilisation", fraction(outcome.share(total, resource)));
    }
    var queues = json.putArray("queues");
    for (Outcome.Queue queue : outcome.queues()) {
      ObjectNode each = queues.addObject().put("path", queue.path()).putNull("guaranteedShare");
      queue.guarantee().ifPresent(share -> each.put("guaranteedShare", fraction(share)));
      each.put("meanShare", fraction(outcome.share(queue.tally(), busiest)))
          .put("peakShare", fraction(outcome.peakShare(queue.tally(), busiest)));
      putTally(each, queue.tally());
    }
    result.notesOf(outcome).forEach(json.putArray("notes")::add);
    outcome.warnings().forEach(json.putArray("warnings")::add);
    return json;
  }

  private static void putTally(ObjectNode json, Tally tally) {
    json.put("jobs", tally.jobs)
        .put("rejectedJobs", tally.rejectedJobs)
        .put("requested", tally.requested)
        .put("allocated", tally.allocated())
        .put("unsatisfiable", tally.unsatisfiable)
        .put("preempted", tally.preempted)
        .put("lostSeconds", seconds(Math.round(tally.lostMillis)));
    putDurations(json.putObject("waitSeconds"), tally.waits);
    putDurations(json.putObject("jobSeconds"), tally.jobTimes);
  }

  private static void putDurations(ObjectNode json, Durations durations) {
    json.put("p50", seconds(durations.percentile(50)))
        .put("p90", seconds(durations.percentile(90)))
        .put("p99", seconds(durations.percentile(99)))
        .put("max", seconds(durations.max()));
  }

  private static BigDecimal seconds(long millis) {
    return millis % 1000 == 0 ? BigDecimal.valueOf(millis / 1000) : BigDecimal.valueOf(millis, 3);
  }

  private static BigDecimal fraction(double share) {
    return new BigDecimal(share).setScale(6, RoundingMode.HALF_UP);
  }
}
