package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.NodeStatusDecoder;

/** What a node last said of itself. */
final class NodeHealth {
  private static final int MAX_TEXT = 8192;

  final boolean healthy;
  final long[] capacity;
  final String report;
  final String policing;

  NodeHealth(NodeStatusDecoder message, ResourceTypes types) {
    healthy = message.healthy() == Flag.YES;
    capacity = new long[types.count()];
    for (NodeStatusDecoder.ResourcesDecoder resource : message.resources()) {
      long amount = resource.amount();
      int type = types.names().indexOf(resource.name());
      if (type >= 0) {
        capacity[type] = amount;
      }
    }
    report = line(message.healthReport());
    policing = line(message.policing());
  }

  private static String line(String text) {
    return Printable.line(text.length() > MAX_TEXT ? text.substring(0, MAX_TEXT) + "..." : text);
  }
}
