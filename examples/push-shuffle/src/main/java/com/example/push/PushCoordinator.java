package com.example.push;

import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Deals the partitions out among the nodes that the job has so far. */
final class PushCoordinator implements ShuffleCoordinator {
  /** So that a plan stays small. */
  private static final int MOST_HOMES = 100;

  private final List<ShuffleNode> nodes = new ArrayList<>();

  @Override
  public void nodeJoined(ShuffleNode node) {
    nodes.add(node);
  }

  @Override
  public void nodeLost(ShuffleNode lost) {
    nodes.removeIf(node -> node.id().equals(lost.id()));
  }

  @Override
  public byte[] plan(int map) {
    return Home.encode(homes().stream().map(Home::of).toList());
  }

  /** Where the map ran no longer matters. Where it sent its output does. */
  @Override
  public boolean isLostWith(MapOutput output, ShuffleNode lost) {
    return Home.decode(output.status()).stream().anyMatch(home -> home.id().equals(lost.id()));
  }

  @Override
  public Optional<ShuffleNode> preferredNode(int partition) {
    return nodes.isEmpty() ? Optional.empty() : Optional.of(Home.choose(homes(), partition));
  }

  private List<ShuffleNode> homes() {
    return nodes.subList(0, Math.min(nodes.size(), MOST_HOMES));
  }
}
