package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.FinalStatus;

/** How an application ended. The time is in epoch milliseconds. */
record Outcome(
    ApplicationState state,
    FinalStatus finalStatus,
    String diagnostics,
    String trackingUrl,
    long time) {}
