package dev.heddle.shuffle.serve;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The indexes and open files of the outputs last served. Outputs never change once committed. */
final class OutputCache {
  private record Key(Job job, String name) {}

  private final Map<Key, OpenOutput> outputs = new LinkedHashMap<>(16, 0.75f, true);
  private final int maxFiles;
  private final long maxBytes;
  private long bytes;

  OutputCache(int maxFiles, long maxBytes) {
    this.maxFiles = maxFiles;
    this.maxBytes = maxBytes;
  }

  synchronized @Nullable OpenOutput get(Job job, String name) {
    OpenOutput output = outputs.get(new Key(job, name));
    if (output != null) {
      output.file().retain();
    }
    return output;
  }

  synchronized void put(Job job, String name, OpenOutput output) {
    if (job.hasEnded() || outputs.putIfAbsent(new Key(job, name), output) != null) {
      return;
    }
    output.file().retain();
    bytes += output.index().bytes().length;
    Iterator<OpenOutput> oldest = outputs.values().iterator();
    while (outputs.size() > maxFiles || bytes > maxBytes) {
      drop(oldest.next());
      oldest.remove();
    }
  }

  /** Closes an ended job's files, so that deleting them frees the disk. */
  synchronized void forget(Job job) {
    for (var entries = outputs.entrySet().iterator(); entries.hasNext(); ) {
      Map.Entry<Key, OpenOutput> entry = entries.next();
      if (entry.getKey().job() == job) {
        drop(entry.getValue());
        entries.remove();
      }
    }
  }

  private void drop(OpenOutput output) {
    bytes -= output.index().bytes().length;
    output.file().release();
  }
}
