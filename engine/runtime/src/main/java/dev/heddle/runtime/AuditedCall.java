package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.runtime.Identity.Proof;
import dev.heddle.runtime.Router.Route;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.server.Request;

/** Gathers one HTTP call's line of the {@link Audit} log. It takes no query, header or body. */
final class AuditedCall {
  final Map<String, Object> notes = Collections.synchronizedMap(new LinkedHashMap<>());

  private final Request request;
  private volatile Identity identity = Identity.NOBODY;
  private volatile boolean wanted;

  AuditedCall(Request request) {
    this.request = request;
  }

  void identified(Identity caller, Route route) {
    identity = caller;
    wanted = route.isAudited();
    if (caller.token() != null) {
      notes.put("user", caller.token().name());
    } else if (caller.attempt() != null) {
      notes.put("attempt", caller.attempt());
    }
  }

  void began(Call call) {
    if (identity.proof() == Proof.SECRET || identity.proof() == Proof.NAME) {
      notes.put("user", call.user());
    }
  }

  HeddleException failed(HeddleException failure) {
    // Another kind of message may quote the request, and so a secret in it.
    if (failure.kind() == Kind.UNAUTHORIZED || failure.kind() == Kind.FORBIDDEN) {
      notes.put("reason", failure.getMessage());
    }
    return failure;
  }

  Reply answered(Reply reply) {
    boolean refused = reply.status == 401 || reply.status == 403 || reply.status == 429;
    if (refused || wanted) {
      Map<String, Object> line = new LinkedHashMap<>();
      line.put("action", request.getMethod() + " " + request.getHttpURI().getPath());
      line.put("outcome", refused ? "refused" : reply.status < 400 ? "done" : "failed");
      line.put("status", reply.status);
      line.put("address", Gatekeeper.address(request).getHostAddress());
      line.put("proof", identity.proof().name().toLowerCase(Locale.ROOT));
      line.putAll(notes);
      if (refused) {
        Audit.refusal(line);
      } else {
        Audit.record(line);
      }
    }
    return reply;
  }
}
