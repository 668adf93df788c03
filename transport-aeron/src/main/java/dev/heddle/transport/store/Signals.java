package dev.heddle.transport.store;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.ShutdownSignalBarrier;

/**
 * The consensus module insists on a {@link ShutdownSignalBarrier}, and loading that class takes
 * SIGTERM and SIGINT away from the JVM, which then ignores both. This gives them back.
 */
final class Signals {
  static final ShutdownSignalBarrier BARRIER = load();

  private Signals() {}

  private static ShutdownSignalBarrier load() {
    try {
      Class<?> signal = Class.forName("jdk.internal.misc.Signal");
      Class<?> handler = Class.forName("jdk.internal.misc.Signal$Handler");
      Method handle = signal.getMethod("handle", signal, handler);
      Object systemDefault = handler.getField("SIG_DFL").get(null);
      Map<Object, Object> handlers = new HashMap<>();
      for (String name : List.of("INT", "TERM")) {
        Object which = signal.getConstructor(String.class).newInstance(name);
        handlers.put(which, handle.invoke(null, which, systemDefault));
      }
      ShutdownSignalBarrier barrier = new ShutdownSignalBarrier();
      for (Map.Entry<Object, Object> earlier : handlers.entrySet()) {
        handle.invoke(null, earlier.getKey(), earlier.getValue());
      }
      return barrier;
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot keep the JVM's signal handlers", e);
    }
  }
}
