package dev.heddle.bench.scheduler;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** The memory that a fork holds, on the heap and off it, on its way to the suite through a file. */
final class Footprint {
  static final String FILE_PROPERTY = "heddle.bench.footprint";

  private Footprint() {}

  /** Zero unless a suite has asked, since the collection takes seconds. */
  static long measure() {
    if (System.getProperty(FILE_PROPERTY) == null) {
      return 0;
    }
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
        + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .mapToLong(BufferPoolMXBean::getMemoryUsed)
            .sum();
  }

  static void report(long bytes) throws IOException {
    String file = System.getProperty(FILE_PROPERTY);
    if (file != null) {
      Files.writeString(Path.of(file), Long.toString(bytes));
    }
  }

  static long read(Path file) throws IOException {
    return Long.parseLong(Files.readString(file));
  }
}
