package dev.heddle.transport;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A listener for either end that notes what it hears, for any thread to read. */
class Recorder implements HubListener, LinkListener {
  final Map<SenderId, Peer> peers = new ConcurrentHashMap<>();
  final List<Peer> replaced = new CopyOnWriteArrayList<>();
  final List<String> malformed = new CopyOnWriteArrayList<>();
  final AtomicInteger incarnations = new AtomicInteger();
  final AtomicInteger resets = new AtomicInteger();
  final AtomicInteger writables = new AtomicInteger();

  private final Map<Object, List<Integer>> numbers = new ConcurrentHashMap<>();

  List<Integer> from(SenderId sender) {
    return new ArrayList<>(listOf(sender));
  }

  List<Integer> fromHub() {
    return new ArrayList<>(listOf("hub"));
  }

  private List<Integer> listOf(Object source) {
    return numbers.computeIfAbsent(source, key -> Collections.synchronizedList(new ArrayList<>()));
  }

  @Override
  public void onPeer(Peer peer, Peer earlier) {
    incarnations.incrementAndGet();
    peers.put(peer.id(), peer);
    if (earlier != null) {
      replaced.add(earlier);
    }
  }

  @Override
  public void onMessage(Peer peer, Message message) {
    listOf(peer.id()).add(Samples.numberOf(message));
  }

  @Override
  public void onMessage(Message message) {
    listOf("hub").add(Samples.numberOf(message));
  }

  @Override
  public void onWritable(Peer peer) {
    writables.incrementAndGet();
  }

  @Override
  public void onWritable() {
    writables.incrementAndGet();
  }

  @Override
  public void onMalformed(Peer peer, String cause) {
    malformed.add(cause);
  }

  @Override
  public void onReset() {
    resets.incrementAndGet();
  }

  /** A hub's listener that answers each message with one of the same number. */
  static class Echo extends Recorder {
    @Override
    public void onMessage(Peer peer, Message message) {
      super.onMessage(peer, message);
      peer.send(Samples.to(peer.id(), Samples.numberOf(message), 20));
    }
  }
}
