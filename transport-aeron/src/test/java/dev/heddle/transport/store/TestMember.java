package dev.heddle.transport.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.awaitility.core.ConditionFactory;

/** A member in this process, and what its listener has been told. */
final class TestMember implements ReplicatedStore.Listener, AutoCloseable {
  static final byte[] KEY = "the key of the tests".getBytes(UTF_8);

  volatile Term term;
  volatile int leader = -1;
  volatile StoreException failure;
  private final ReplicatedStore store;

  TestMember(StoreOptions options) {
    store = ReplicatedStore.open(options, this);
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(5));
  }

  static List<InetSocketAddress> freeAddresses() {
    List<InetSocketAddress> addresses = new ArrayList<>();
    InetAddress host = InetAddress.getLoopbackAddress();
    // Below the ports that the kernel gives out.
    for (int port = 10_000 + 3 * new Random().nextInt(6000); addresses.size() < 3; port += 3) {
      try {
        new ServerSocket(port, 1, host).close();
        for (int i = 0; i < StoreOptions.PORTS; i++) {
          new DatagramSocket(port + i, host).close();
        }
        addresses.add(new InetSocketAddress(host, port));
      } catch (IOException taken) {
        // Try the next three.
      }
    }
    return addresses;
  }

  static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  static void flipByte(Path file, long at) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    bytes[(int) at] ^= 1;
    Files.write(file, bytes);
  }

  Term awaitTerm() {
    eventually().until(() -> term != null || failure != null);
    assertThat(failure).isNull();
    return term;
  }

  /** False if the term ended first. */
  boolean commit(Map<String, byte[]> changes) {
    Term current = term;
    AtomicBoolean committed = new AtomicBoolean();
    if (current != null) {
      current.write(changes, () -> committed.set(true));
      eventually().until(() -> (current.poll() >= 0 && committed.get()) || term != current);
    }
    return committed.get();
  }

  void put(String key, byte[] value) {
    awaitTerm();
    assertThat(commit(Map.of(key, value))).isTrue();
  }

  @Override
  public void onLeading(Term term) {
    this.term = term;
  }

  @Override
  public void onFollowing(int leader) {
    term = null;
    this.leader = leader;
  }

  @Override
  public void onFailure(StoreException cause) {
    failure = cause;
  }

  @Override
  public void close() {
    store.close();
  }
}
