package dev.heddle.core;

import org.agrona.collections.IntArrayList;

/** A node whose room, as it frees, goes to one ask alone. */
final class Reservation {
  final int node;
  final int ask;
  final Claim claim;

  /** The containers marked for preemption that have not yet been ordered to stop. */
  final IntArrayList victims = new IntArrayList();

  /** Containers still to be granted. The claim is charged for them. */
  int count;

  /** Whether it was made by preemption, and so is not subject to the cap on reserved nodes. */
  boolean preempting;

  /** Whether its victims have been ordered to stop. */
  boolean killed;

  /** When the victims are stopped; after that, or if it does not preempt, when it lapses. */
  long deadline;

  /** Its index among all reservations. */
  int position;

  /** Whether it is in the queue of reservations that may have room now. */
  boolean queued;

  Reservation(int node, int ask, Claim claim) {
    this.node = node;
    this.ask = ask;
    this.claim = claim;
  }
}
