package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.DAYS;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.driver.Configuration;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.agrona.CloseHelper;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.NoOpIdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;

/** An Aeron driver with no thread and little shared memory, for clients in its own process. */
public final class InvokedDriver implements AutoCloseable {
  private static final int COUNTER_VALUE_BYTES = 1 << 19;

  /** Driver and clients live and die together, so a pause must never look like a death. */
  private static final long NEVER_NANOS = DAYS.toNanos(3650);

  private final ByteBuffer counterValues = allocate(COUNTER_VALUE_BYTES);
  private final ByteBuffer counterLabels =
      allocate(Configuration.countersMetadataBufferLength(COUNTER_VALUE_BYTES));
  private final DriverFolder folder = DriverFolder.create();
  private final MediaDriver driver;

  /**
   * @param settings adds the owner's own
   * @throws TransportException if it cannot start
   */
  public InvokedDriver(Consumer<MediaDriver.Context> settings) {
    MediaDriver launched = null;
    try {
      MediaDriver.Context context = context();
      settings.accept(context);
      launched = MediaDriver.launch(context);
      freeUnusedPages(context);
      driver = launched;
    } catch (Exception | InternalError e) {
      // A full file system shows as an InternalError when a mapped page is touched.
      CloseHelper.quietClose(launched);
      folder.delete();
      throw new TransportException("cannot start Aeron in " + directory() + ": " + e, e);
    }
  }

  /** It is deleted with the driver, even that of a killed process. */
  public Path directory() {
    return folder.aeronDirectory();
  }

  public AgentInvoker invoker() {
    return driver.sharedAgentInvoker();
  }

  /** The settings of a client with no thread. */
  public Aeron.Context clientContext() {
    Aeron.Context context =
        new Aeron.Context()
            .aeronDirectoryName(driver.aeronDirectoryName())
            .useConductorAgentInvoker(true)
            .clientLock(NoOpLock.INSTANCE)
            .awaitingIdleStrategy(NoOpIdleStrategy.INSTANCE)
            .driverTimeoutMs(NEVER_NANOS / 1_000_000);
    context.countersValuesBuffer(new UnsafeBuffer(counterValues));
    context.countersMetaDataBuffer(new UnsafeBuffer(counterLabels));
    return context;
  }

  @Override
  public void close() {
    CloseHelper.quietClose(driver);
    folder.delete();
  }

  private MediaDriver.Context context() {
    return new MediaDriver.Context()
        .aeronDirectoryName(directory().toString())
        .threadingMode(ThreadingMode.INVOKER)
        .asyncTaskExecutorThreads(0)
        .reResolutionCheckIntervalNs(0)
        .lowStorageWarningThreshold(0)
        .countersValuesBuffer(new UnsafeBuffer(counterValues))
        .countersMetaDataBuffer(new UnsafeBuffer(counterLabels))
        .clientLivenessTimeoutNs(NEVER_NANOS)
        .publicationUnblockTimeoutNs(2 * NEVER_NANOS);
  }

  /**
   * Aeron insists on 44 MiB for counters and errors, and touches it all. The counters are kept
   * elsewhere and no error has been written yet, so cutting the file and regrowing it frees those
   * pages and loses nothing.
   */
  private static void freeUnusedPages(MediaDriver.Context context) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(context.cncFile(), "rw")) {
      long length = file.length();
      file.setLength(
          (long) CncFileDescriptor.META_DATA_LENGTH
              + context.conductorBufferLength()
              + context.toClientsBufferLength());
      file.setLength(length);
    }
  }

  private static ByteBuffer allocate(int bytes) {
    return BufferUtil.allocateDirectAligned(bytes, BitUtil.CACHE_LINE_LENGTH);
  }
}
