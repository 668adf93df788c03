package dev.heddle.runtime.metrics;

import dev.heddle.runtime.Reply;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmBufferPoolMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmGarbageCollectorMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmMemoryMetrics;
import io.prometheus.metrics.instrumentation.jvm.JvmRuntimeInfoMetric;
import io.prometheus.metrics.instrumentation.jvm.ProcessMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * The metrics of one scrape, with the JVM's own. No other class uses the Prometheus client, so a
 * process that is never scraped never loads it. Names are given without their daemon's prefix, and
 * a counter's without {@code _total}.
 */
public final class Sheet {
  /** The series of one name. */
  public interface Family {
    /** Takes a value for each of the family's labels. An enum's is its name in lower case. */
    void put(Number value, Object... labels);
  }

  private static final class Jvm {
    static final PrometheusRegistry REGISTRY = new PrometheusRegistry();

    // Not the threads' metrics, whose search for deadlocks stops every thread.
    static {
      JvmBufferPoolMetrics.builder().register(REGISTRY);
      JvmGarbageCollectorMetrics.builder().register(REGISTRY);
      JvmMemoryMetrics.builder().register(REGISTRY);
      JvmRuntimeInfoMetric.builder().register(REGISTRY);
      ProcessMetrics.builder().register(REGISTRY);
    }
  }

  private final String prefix;
  private final List<MetricSnapshot.Builder<?>> families = new ArrayList<>();

  Sheet(String daemon) {
    prefix = "heddle_" + daemon + "_";
  }

  public void gauge(String name, String help, Number value) {
    gauges(name, help).put(value);
  }

  public void counter(String name, String help, Number value) {
    counters(name, help).put(value);
  }

  public Family gauges(String name, String help, String... labels) {
    GaugeSnapshot.Builder family = GaugeSnapshot.builder().name(prefix + name).help(help);
    families.add(family);
    return (value, values) ->
        family.dataPoint(
            GaugeDataPointSnapshot.builder()
                .value(value.doubleValue())
                .labels(label(labels, values))
                .build());
  }

  public Family counters(String name, String help, String... labels) {
    CounterSnapshot.Builder family = CounterSnapshot.builder().name(prefix + name).help(help);
    families.add(family);
    return (value, values) ->
        family.dataPoint(
            CounterDataPointSnapshot.builder()
                .value(value.doubleValue())
                .labels(label(labels, values))
                .build());
  }

  /** The name gains {@code _seconds}. */
  public void histogram(String name, String help, Durations times) {
    HistogramDataPointSnapshot point =
        HistogramDataPointSnapshot.builder()
            .classicHistogramBuckets(
                ClassicHistogramBuckets.of(times.upperBounds(), times.counts()))
            .sum(times.seconds())
            .build();
    families.add(
        HistogramSnapshot.builder().name(prefix + name + "_seconds").help(help).dataPoint(point));
  }

  Reply toReply() {
    List<MetricSnapshot> all = new ArrayList<>();
    families.forEach(family -> all.add(family.build()));
    Jvm.REGISTRY.scrape().forEach(all::add);
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create().write(text, new MetricSnapshots(all));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Reply.of(PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray());
  }

  private static Labels label(String[] names, Object[] values) {
    return Labels.of(names, Arrays.stream(values).map(Sheet::text).toArray(String[]::new));
  }

  private static String text(Object value) {
    return value instanceof Enum<?> constant
        ? constant.name().toLowerCase(Locale.ROOT)
        : value.toString();
  }
}
