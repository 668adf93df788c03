package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.link.Node;
import dev.heddle.mapreduce.link.Ticket;
import dev.heddle.protocol.Container;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the master knows of one container. Times are from {@link System#nanoTime}. */
final class WorkerRecord {
  final Container container;
  final String nodeId;
  final Phase phase;
  final Ticket ticket;

  /** Known once the node has taken the container on. */
  @Nullable Node node;

  Switchboard.@Nullable Line line;
  boolean hungUp;
  @Nullable TaskRecord task;
  long assignedAt;
  final long hiredAt = System.nanoTime();
  long heardAt = hiredAt;
  long activeAt = heardAt;
  long activity;

  WorkerRecord(Container container, Phase phase, Ticket ticket) {
    this.container = container;
    this.nodeId = container.nodeId().toString();
    this.phase = phase;
    this.ticket = ticket;
  }

  boolean runsMap() {
    return task != null && task.isMap;
  }

  /** Whether it runs a reducer that cannot finish before the maps have. */
  boolean isGathering() {
    return task != null && !task.isMap && !task.gathered;
  }

  void send(List<? extends Message> messages) {
    Objects.requireNonNull(line).send(messages);
  }
}
