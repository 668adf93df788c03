package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.HeddleException;
import dev.heddle.runtime.Audit;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.ipc.RetriableException;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.jspecify.annotations.Nullable;

/**
 * Makes one of Hadoop's protocols of several objects, each of which declares some of its methods. A
 * method that none declares is refused by name.
 */
final class Calls {
  private record Target(Object part, Method method) {}

  private Calls() {}

  static <T> T serve(Class<T> protocol, Object... parts) {
    Map<String, Target> targets = new HashMap<>();
    for (Object part : parts) {
      for (Method method : part.getClass().getDeclaredMethods()) {
        targets.put(signature(method), new Target(part, method));
      }
    }
    return protocol.cast(
        Proxy.newProxyInstance(
            Calls.class.getClassLoader(),
            new Class<?>[] {protocol},
            (proxy, method, arguments) -> {
              if (method.getDeclaringClass() == Object.class) {
                return method.invoke(protocol, arguments);
              }
              Target target = targets.get(signature(method));
              if (target == null) {
                throw Refusals.unsupported(method.getName(), "see docs/migrating.md");
              }
              try {
                Object answer = target.method.invoke(target.part, arguments);
                audit(method, arguments[0], "done");
                return answer;
              } catch (InvocationTargetException e) {
                boolean forbidden =
                    e.getCause() instanceof HeddleException refusal
                        && refusal.kind() == HeddleException.Kind.FORBIDDEN;
                audit(method, arguments[0], forbidden ? "refused" : "failed");
                throw translated(Objects.requireNonNull(e.getCause()), method);
              }
            }));
  }

  /** Records the changes that users and operators ask for, and whatever they are forbidden. */
  private static void audit(Method method, Object request, String outcome) {
    boolean refused = outcome.equals("refused");
    String name = method.getName();
    if (!refused
        && (method.getDeclaringClass() == ApplicationMasterProtocol.class
            || name.startsWith("get")
            || name.startsWith("check"))) {
      return;
    }
    Map<String, Object> line = new LinkedHashMap<>();
    line.put("action", "Hadoop RPC " + name);
    line.put("outcome", outcome);
    line.put("proof", "name");
    line.put("user", RpcServer.callerName());
    Object subject = Submissions.subjectOf(request);
    if (subject != null) {
      line.put("application", subject.toString());
    }
    if (refused) {
      Audit.refusal(line);
    } else {
      Audit.record(line);
    }
  }

  private static String signature(Method method) {
    return method.getName() + Arrays.toString(method.getParameterTypes());
  }

  private static Throwable translated(Throwable thrown, Method method) {
    if (!(thrown instanceof HeddleException || thrown instanceof IllegalArgumentException)) {
      return thrown;
    }
    String why = thrown.getMessage();
    boolean busy =
        thrown instanceof HeddleException refusal
            && refusal.kind() == HeddleException.Kind.UNAVAILABLE;
    if (busy) {
      return Refusals.terse(new RetriableException(why));
    }
    boolean mayRefuse = List.of(method.getExceptionTypes()).contains(YarnException.class);
    return Refusals.terse(mayRefuse ? new YarnException(why) : new IOException(why));
  }

  /** Does the work, and gives a refusal of that kind the class on which Hadoop's clients act. */
  static <T> T refusing(
      HeddleException.Kind kind, Function<String, YarnException> exception, Supplier<T> work)
      throws YarnException {
    try {
      return work.get();
    } catch (HeddleException e) {
      if (e.kind() == kind) {
        throw Refusals.terse(exception.apply(e.getMessage()));
      }
      throw e;
    }
  }

  /** For work on one application. */
  static <T> T ifFound(Supplier<T> work) throws YarnException {
    return refusing(HeddleException.Kind.NOT_FOUND, ApplicationNotFoundException::new, work);
  }

  static String text(@Nullable String field) {
    return Objects.requireNonNullElse(field, "");
  }
}
