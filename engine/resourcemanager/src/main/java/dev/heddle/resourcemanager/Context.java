package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;

/** What the parts that run on the scheduler's thread share. */
record Context(
    Cluster cluster,
    Settings settings,
    Scheduler scheduler,
    Ledger ledger,
    Clock clock,
    Agenda agenda,
    Feed feed,
    Meters meters) {}
