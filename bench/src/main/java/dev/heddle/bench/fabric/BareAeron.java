package dev.heddle.bench.fabric;

import dev.heddle.transport.InvokedDriver;
import dev.heddle.transport.WatchedEndpoints;
import io.aeron.Aeron;
import io.aeron.Publication;
import io.aeron.Subscription;
import io.aeron.logbuffer.FragmentHandler;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.channels.Selector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The limit that grants are compared with: 64 bytes echoed by another process over Aeron alone.
 * Both ends idle as Heddle's do, with the driver on a thread that blocks in a selector.
 */
public final class BareAeron implements AutoCloseable {
  private static final int STREAM = 1;
  private static final int BYTES = 64;
  private static final int WARM_UP_TRIPS = 50_000;
  private static final long PATIENCE_NANOS = 120_000_000_000L;

  private final Selector selector = Selector.open();
  private final InvokedDriver driver;
  private final Aeron aeron;
  private final Subscription input;

  private BareAeron() throws IOException {
    WatchedEndpoints watched = new WatchedEndpoints(selector, 1 << 20);
    driver =
        new InvokedDriver(
            context ->
                context
                    .publicationTermBufferLength(64 << 10)
                    .sendChannelEndpointSupplier(
                        (channel, status, own) ->
                            new WatchedEndpoints.Sender(watched, channel, status, own))
                    .receiveChannelEndpointSupplier(
                        (channel, dispatcher, status, own) ->
                            new WatchedEndpoints.Receiver(
                                watched, channel, dispatcher, status, own)));
    aeron = Aeron.connect(driver.clientContext().driverAgentInvoker(driver.invoker()));
    input = aeron.addSubscription("aeron:udp?endpoint=127.0.0.1:0", STREAM);
  }

  /** The far end. It takes the endpoint to echo to, prints its own, and ends with its parent. */
  public static void main(String[] args) throws IOException {
    ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
    var orphaned = parent.onExit();
    try (BareAeron own = new BareAeron()) {
      Publication output = own.publishTo(args[0]);
      System.out.println(own.input.resolvedEndpoint());
      FragmentHandler echo =
          (buffer, offset, length, header) -> {
            while (output.offer(buffer, offset, length) < 0 && !orphaned.isDone()) {
              own.runDriver();
            }
          };
      while (!orphaned.isDone()) {
        own.cycle(echo, 20);
      }
    }
  }

  /** The round trips, in nanoseconds, of messages sent by the clock. */
  static Histogram roundTrips(double perSecond, Duration time) throws IOException {
    try (BareAeron own = new BareAeron()) {
      Process echo =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                  "-cp",
                  System.getProperty("java.class.path"),
                  BareAeron.class.getName(),
                  own.input.resolvedEndpoint())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      try (BufferedReader lines =
          new BufferedReader(
              new InputStreamReader(echo.getInputStream(), StandardCharsets.UTF_8))) {
        Publication output =
            own.publishTo(Objects.requireNonNull(lines.readLine(), "the echo did not start"));
        own.ping(output, WARM_UP_TRIPS / 3.0, WARM_UP_TRIPS);
        return own.ping(output, perSecond, (long) Math.ceil(perSecond * time.toMillis() / 1000));
      } finally {
        echo.destroyForcibly().onExit().join();
      }
    }
  }

  @Override
  public void close() throws IOException {
    aeron.close();
    driver.close();
    selector.close();
  }

  private Publication publishTo(String endpoint) {
    return aeron.addExclusivePublication(
        "aeron:udp?interface=127.0.0.1|endpoint=" + endpoint, STREAM);
  }

  private Histogram ping(Publication output, double perSecond, long count) throws IOException {
    Histogram trips = new Histogram(3);
    FragmentHandler reader =
        (buffer, offset, length, header) ->
            trips.recordValue(System.nanoTime() - buffer.getLong(offset));
    UnsafeBuffer message = new UnsafeBuffer(new byte[BYTES]);
    Ticker ticker = new Ticker();
    long start = System.nanoTime();
    ticker.setRate(perSecond, start);
    boolean unsent = false;
    for (long sent = 0; trips.getTotalCount() < count; ) {
      long now = System.nanoTime();
      Stage.check(now - start < PATIENCE_NANOS, "the echo does not answer");
      if (!unsent && sent < count && ticker.isDue(now)) {
        message.putLong(0, ticker.take());
        unsent = true;
      }
      if (unsent && output.offer(message) > 0) {
        unsent = false;
        sent++;
      }
      if (cycle(reader, sent < count && !unsent && ticker.isDue(now) ? 0 : 1) && !unsent) {
        ticker.woke(System.nanoTime());
      }
    }
    return trips;
  }

  /** Returns whether it slept. */
  private boolean cycle(FragmentHandler handler, int idleMillis) throws IOException {
    if (runDriver() + input.poll(handler, 16) > 0 || idleMillis == 0) {
      return false;
    }
    selector.select(key -> {}, idleMillis);
    return true;
  }

  private int runDriver() {
    return driver.invoker().invoke() + aeron.conductorAgentInvoker().invoke();
  }
}
