package dev.heddle.protocol.internal;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;

/** Refusals as HTTP statuses and as YARN's {@code RemoteException} bodies. */
public final class ErrorJson {
  private ErrorJson() {}

  public static int status(Kind kind) {
    return switch (kind) {
      case INVALID -> 400;
      case UNAUTHORIZED -> 401;
      case FORBIDDEN -> 403;
      case NOT_FOUND -> 404;
      case CONFLICT -> 409;
      case TOO_LARGE -> 413;
      case INTERNAL -> 500;
      case UNREACHABLE -> 502;
      case UNAVAILABLE -> 503;
    };
  }

  public static Kind kind(int status) {
    for (Kind kind : Kind.values()) {
      if (status(kind) == status) {
        return kind;
      }
    }
    return status >= 400 && status < 500 ? Kind.INVALID : Kind.INTERNAL;
  }

  public static JsonObject write(HeddleException error) {
    String exception =
        switch (error.kind()) {
          case INVALID, TOO_LARGE -> "BadRequestException";
          case UNAUTHORIZED -> "AuthorizationException";
          case FORBIDDEN -> "ForbiddenException";
          case NOT_FOUND -> "NotFoundException";
          case CONFLICT -> "ConflictException";
          case UNAVAILABLE, UNREACHABLE, INTERNAL -> "YarnException";
        };
    return JsonObject.of(
        "RemoteException",
        JsonObject.of("exception", exception)
            .put("message", error.getMessage())
            .put("javaClassName", HeddleException.class.getName())
            .put("kind", error.kind()));
  }

  public static HeddleException read(JsonObject body) {
    JsonObject error = body.object("RemoteException");
    return new HeddleException(error.constant("kind", Kind.class), error.string("message"));
  }
}
