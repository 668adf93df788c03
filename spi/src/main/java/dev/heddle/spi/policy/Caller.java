package dev.heddle.spi.policy;

import java.util.List;

/** Who is asking. */
public interface Caller {
  String user();

  /** The user's groups, the primary one first. */
  List<String> groups();
}
