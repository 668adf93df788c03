package dev.heddle.core;

import dev.heddle.spi.policy.Limit;
import java.util.StringJoiner;

/** Puts amounts and limits into words. */
final class Wording {
  private final State state;

  Wording(State state) {
    this.state = state;
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  String amount(int type, long amount) {
    return switch (type) {
      case 0 -> amount + " MB";
      case 1 -> count(amount, "vcore");
      default -> amount + " " + state.resources[type].name();
    };
  }

  String size(long[] size) {
    StringJoiner text = new StringJoiner(", ");
    for (int type = 0; type < size.length; type++) {
      if (type < 2 || size[type] != 0) {
        text.add(amount(type, size[type]));
      }
    }
    return text.toString();
  }

  String queue(QueueShare queue) {
    return queue.path() + (queue.label().isEmpty() ? "" : " (label " + queue.label() + ")");
  }

  /** The policy's sentence on how to lift a limit, after a space, or nothing. */
  String remedy(Limit limit, QueueShare queue, String user, long[] needed) {
    Vector amounts = new Vector(needed);
    try {
      String text =
          state.advice.decide(
              policy -> policy.remedy(limit, queue, user, amounts, queue.partition.totals));
      return text.isEmpty() ? "" : " " + text;
    } catch (RefusedException e) {
      return " No remedy is known, as " + e.getMessage();
    }
  }
}
