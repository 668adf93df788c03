package dev.heddle.mapreduce.job;

import dev.heddle.config.Printable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** Named sums. Any thread may call it. */
public final class Counters {
  /** With the longest names, they all fit an application's diagnostics. */
  private static final int MOST = 100;

  private static final int LONGEST_NAME = 80;
  private static final String OVERFLOW = "FURTHER_COUNTERS";

  private final Map<String, Long> sums = new TreeMap<>();

  /** Names past the limit share one counter. */
  public synchronized void add(String name, long amount) {
    String key = Printable.line(name);
    key = key.substring(0, Math.min(key.length(), LONGEST_NAME));
    sums.merge(sums.size() < MOST || sums.containsKey(key) ? key : OVERFLOW, amount, Long::sum);
  }

  public void addAll(Counters other) {
    other.toMap().forEach(this::add);
  }

  public synchronized long get(String name) {
    return sums.getOrDefault(name, 0L);
  }

  public synchronized Map<String, Long> toMap() {
    return new TreeMap<>(sums);
  }

  public static void write(DataOutputStream out, Counters counters) throws IOException {
    Map<String, Long> sums = counters.toMap();
    Wire.writeTexts(out, sums.keySet());
    for (long sum : sums.values()) {
      out.writeLong(sum);
    }
  }

  public static Counters read(DataInputStream in) throws IOException {
    Counters counters = new Counters();
    for (String name : Wire.readTexts(in)) {
      counters.add(name, in.readLong());
    }
    return counters;
  }
}
