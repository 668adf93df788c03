package dev.heddle.resourcemanager;

import dev.heddle.spi.policy.Caller;
import java.util.List;

/** A caller, with the groups that were found for them. */
record User(String user, List<String> groups) implements Caller {}
