package dev.heddle.bench.parts;

import dev.heddle.transport.Hub;
import dev.heddle.transport.HubListener;
import dev.heddle.transport.KeyResolver;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.Rejection;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.Uplink;
import dev.heddle.transport.wire.ClockReadingDecoder;
import dev.heddle.transport.wire.ClockReadingEncoder;
import dev.heddle.transport.wire.HeartbeatDecoder;
import dev.heddle.transport.wire.HeartbeatEncoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A node's signed, reliable link to the hub. One thread drives both ends and never sleeps, so these
 * are the costs of the work alone, without the time that an idle daemon takes to wake.
 */
@SuppressWarnings("NullAway.Init")
public class TransportBenchmark extends Part {
  private static final int BATCH = 1024;
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(60);
  private static final byte[] KEY = new byte[32];

  /** What carries the frames. */
  public enum Medium {
    /** Shared memory, as in a one-off run. */
    IPC,
    /** On loopback. */
    UDP
  }

  @Param public Medium medium;

  private final UnsafeBuffer scratch = new UnsafeBuffer(new byte[256]);
  private final HeartbeatEncoder heartbeat = new HeartbeatEncoder();
  private final ClockReadingDecoder answer = new ClockReadingDecoder();
  private final HubSide hubSide = new HubSide();
  private final LinkListener nodeSide = this::onAnswer;
  private Hub hub;
  private Uplink uplink;
  private boolean answering;
  private long sent;
  private long received;
  private long answered;

  @Setup
  public void connect() {
    KeyResolver keys = (sender, keyId) -> KEY;
    SenderKey key = new SenderKey(SenderId.node("node", 8042), 1, KEY);
    if (medium == Medium.IPC) {
      hub = Hub.inProcess(keys);
      uplink = Uplink.inProcess(hub, key);
    } else {
      hub = Hub.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), keys);
      uplink = Uplink.connect(hub.address(), key);
    }
    roundTrip();
  }

  /** A message, and the hub's answer to it. */
  @Benchmark
  public void roundTrip() {
    answering = true;
    transfer(1);
  }

  /** One of many messages from the node to the hub, which travel in batches. */
  @Benchmark
  @OperationsPerInvocation(BATCH)
  public void stream() {
    answering = false;
    transfer(BATCH);
  }

  @TearDown
  public void close() {
    try (Hub closingHub = hub;
        Uplink closingUplink = uplink) {
      for (Rejection cause : List.of(Rejection.BAD_SIGNATURE, Rejection.MALFORMED_FRAME)) {
        check(closingHub.rejected(cause) + closingUplink.rejected(cause) == 0, "frames are sound");
      }
    }
  }

  private void transfer(int count) {
    long last = sent + count;
    long began = System.nanoTime();
    for (int turn = 1; (answering ? answered : received) < last; turn++) {
      while (sent < last && uplink.send(heartbeat.wrap(scratch, 0).clockMillis(sent + 1))) {
        sent++;
      }
      uplink.flush();
      hub.poll(hubSide);
      hub.flush();
      uplink.poll(nodeSide);
      check(turn % 4096 != 0 || System.nanoTime() - began < PATIENCE, "messages arrive");
    }
  }

  private void onAnswer(Message message) {
    answered = message.decode(answer).clockMillis();
    check(answered == sent, "an answer is to the last message");
  }

  private final class HubSide implements HubListener {
    private final HeartbeatDecoder heard = new HeartbeatDecoder();
    private final ClockReadingEncoder reply = new ClockReadingEncoder();

    @Override
    public void onPeer(Peer peer, @Nullable Peer replaced) {
      check(replaced == null, "the link is never reset");
    }

    @Override
    public void onMessage(Peer peer, Message message) {
      check(message.decode(heard).clockMillis() == ++received, "each comes once, and in order");
      if (answering) {
        check(peer.send(reply.wrap(scratch, 0).clockMillis(received)), "there is room to answer");
      }
    }

    @Override
    public void onWritable(Peer peer) {}
  }
}
