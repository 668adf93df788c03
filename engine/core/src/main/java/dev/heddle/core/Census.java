package dev.heddle.core;

/** How many of each thing the scheduler holds. All are zero once everything has ended. */
public record Census(
    int nodes, int applications, int containers, int asks, int places, int locations) {}
