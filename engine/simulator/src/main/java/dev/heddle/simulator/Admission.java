package dev.heddle.simulator;

import dev.heddle.simulator.ReplayResult.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sets aside the requests that even an empty cluster could not grant, each with its reason. */
final class Admission {
  private record Shape(Size size, List<String> gpuModels) {}

  private final List<Node> kindsOfNode;
  private final ContainerSizes sizes;
  private final String queue;
  private final Size queueLimit;
  private final Map<Shape, Optional<String>> verdicts = new HashMap<>();
  private final Map<String, Refusal> refusals = new LinkedHashMap<>();

  Admission(List<Node> nodes, ContainerSizes sizes, String queue, Size queueLimit) {
    this.kindsOfNode =
        nodes.stream().map(node -> new Node("", node.size(), node.gpuModel())).distinct().toList();
    this.sizes = sizes;
    this.queue = queue;
    this.queueLimit = queueLimit;
  }

  /** Returns the requests that can be granted, with the sizes that they will get. */
  List<Request> admit(List<Request> requests) {
    List<Request> admitted = new ArrayList<>();
    for (Request request : requests) {
      Optional<String> reason =
          verdicts.computeIfAbsent(
              new Shape(request.size(), request.gpuModels()), unused -> whyNever(request));
      if (reason.isEmpty()) {
        admitted.add(request.sized(sizes.roundUp(request.size())));
      } else {
        refusals.merge(
            reason.get(),
            new Refusal(reason.get(), 1, request.name()),
            (earlier, one) ->
                new Refusal(earlier.reason(), earlier.containers() + 1, earlier.example()));
      }
    }
    return admitted;
  }

  List<Refusal> refusals() {
    return List.copyOf(refusals.values());
  }

  private Optional<String> whyNever(Request request) {
    if (!fitsANode(request)) {
      return Optional.of(
          fitsANode(request.onAnyModel())
              ? "too large for every node with an allowed GPU model"
              : "too large for every node");
    }
    String maximum = sizes.exceededMaximum(request.size());
    if (maximum != null) {
      return Optional.of("above " + maximum);
    }
    Request rounded = request.sized(sizes.roundUp(request.size()));
    if (!fitsANode(rounded)) {
      return Optional.of("too large for every node once rounded up to the allocation increment");
    }
    return rounded.size().fitsIn(queueLimit)
        ? Optional.empty()
        : Optional.of("above the limit of the queue " + queue + ": " + queueLimit);
  }

  private boolean fitsANode(Request request) {
    return kindsOfNode.stream()
        .anyMatch(node -> request.size().fitsIn(node.size()) && request.mayRunOn(node));
  }
}
