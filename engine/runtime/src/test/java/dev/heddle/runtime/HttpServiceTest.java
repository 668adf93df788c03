package dev.heddle.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Router.Access;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HttpServiceTest {
  private static final ClusterKeys SECRET = ClusterKeys.of("one secret".getBytes(UTF_8));
  private static final AttemptId ATTEMPT = new AttemptId(new ApplicationId(5, 1), 1);

  private final List<CompletableFuture<Reply>> waiting = new CopyOnWriteArrayList<>();
  private HttpService service;

  @AfterEach
  void stop() {
    if (service != null) {
      service.close();
    }
  }

  @Test
  void routesDecodePathsQueriesAndBodies() {
    serve(ClusterKeys.withoutSecret());
    String path =
        "/echo/" + HttpCaller.escape("a b:é+") + "?q=" + HttpCaller.escape("x&y") + "&q=z";
    JsonObject answer = caller(null).post(path, JsonObject.of("n", 7), json -> json);
    assertThat(answer.fields()).isEqualTo(Map.of("name", "a b:é+", "q", "x&y,z", "n", 7));
  }

  @Test
  void everyFailureHasYarnsShape() throws IOException {
    serve(ClusterKeys.withoutSecret());
    refused(Kind.NOT_FOUND, "/nowhere", () -> caller(null).get("/nowhere", json -> json));
    refused(Kind.INVALID, "only POST", () -> caller(null).get("/echo/a", json -> json));
    refused(
        Kind.INVALID,
        "'n' is missing",
        () -> caller(null).post("/echo/a", new JsonObject(), json -> json));
    refused(Kind.INTERNAL, "its log", () -> caller(null).get("/bug", json -> json));
    assertThat(raw("POST /echo/a", "Host: localhost\r\nContent-Length: 4", "{\"n\""))
        .contains(" 400 ", "RemoteException", "malformed JSON at line 1");
    assertThat(raw("GET /a%zz", "Host: localhost", "")).contains(" 400 ", "RemoteException");
    assertThat(raw("GET /open?q=%zz", "Host: localhost", "")).contains(" 400 ", "RemoteException");
  }

  @Test
  void anOversizedBodyIsRefusedWithTheLimit() {
    serve(ClusterKeys.withoutSecret());
    JsonObject huge = JsonObject.of("n", "x".repeat(HttpService.MAX_BODY_BYTES + 5_000_000));
    refused(Kind.TOO_LARGE, "16 MiB", () -> caller(null).post("/echo/a", huge, json -> json));
  }

  @Test
  void withASecretEveryRouteNeedsACredentialOfThatSecret() {
    serve(SECRET);
    Credential foreign = ClusterKeys.of("another".getBytes(UTF_8)).clusterCredential(1);
    refused(Kind.UNAUTHORIZED, "secret-file", () -> caller(null).get("/open", json -> json));
    refused(Kind.UNAUTHORIZED, "secret-file", () -> caller(null).get("/nowhere", json -> json));
    refused(
        Kind.UNAUTHORIZED,
        "not made from",
        () -> caller(foreign).post("/echo/a", JsonObject.of("n", 1), json -> json));
    assertThat(caller(SECRET.clusterCredential(1)).get("/open", JsonObject::fields))
        .containsKey("ok");
  }

  @Test
  void anAttemptsCredentialOpensOnlyItsOwn() {
    serve(SECRET);
    HttpCaller attempt = caller(SECRET.attemptCredential(1, ATTEMPT));
    AttemptId other = new AttemptId(ATTEMPT.applicationId(), 2);
    assertThat(attempt.get("/own/" + ATTEMPT, JsonObject::fields)).isEmpty();
    refused(Kind.FORBIDDEN, other.toString(), () -> attempt.get("/own/" + other, json -> json));
    refused(Kind.FORBIDDEN, "this route", () -> attempt.get("/open", json -> json));
  }

  @Test
  void withoutASecretWebPagesAreRefused() throws IOException {
    serve(ClusterKeys.withoutSecret());
    assertThat(raw("GET /open", "Host: localhost:1\r\nOrigin: http://localhost:1", ""))
        .contains(" 200 ");
    assertThat(raw("GET /open", "Host: [::1]:1", "")).contains(" 200 ");
    for (String headers :
        List.of(
            "Host: site.example",
            "Host: 127.0.0.1.site.example",
            "Host: localhost\r\nOrigin: null",
            "Host: localhost:1\r\nOrigin: http://localhost:2")) {
      assertThat(raw("GET /open", headers, "")).as(headers).contains(" 403 ");
    }
  }

  @Test
  void withoutASecretOnlyLoopbackMayBeBound() {
    Config everywhere = config("0.0.0.0:0");
    assertThatThrownBy(
            () ->
                BindRule.resolve(
                    everywhere, ClusterSettings.RM_HTTP_ADDRESS, ClusterKeys.withoutSecret()))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("webapp.address", "secret-file");
    assertThat(
            BindRule.resolve(everywhere, ClusterSettings.RM_HTTP_ADDRESS, SECRET)
                .getAddress()
                .isAnyLocalAddress())
        .isTrue();
  }

  @Test
  void aBusyPortAndAnAbsentPeerAreNamed() {
    serve(SECRET);
    String address = service.address().toString();
    assertThatThrownBy(
            () ->
                HttpService.bind(
                    "second", config(address), ClusterSettings.RM_HTTP_ADDRESS, SECRET))
        .isInstanceOf(StartException.class)
        .hasMessageContainingAll(address, "in use", "webapp.address");
    service.close();
    refused(
        Kind.UNREACHABLE,
        "cannot reach the daemon at " + address,
        () -> caller(null).get("/open", json -> json));
  }

  @Test
  void closingFreesThePortThoughItNeverServed() {
    HttpService unused =
        HttpService.bind("first", config("127.0.0.1:0"), ClusterSettings.RM_HTTP_ADDRESS, SECRET);
    unused.close();
    service =
        HttpService.bind(
            "second", config(unused.address().toString()), ClusterSettings.RM_HTTP_ADDRESS, SECRET);
    assertThat(service.address()).isEqualTo(unused.address());
  }

  @Test
  void waitingAndStalledCallsHoldNoThread() throws IOException {
    serve(ClusterKeys.withoutSecret());
    List<Socket> sockets = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      sockets.add(send("GET /later", "Host: localhost", ""));
      sockets.add(send("POST /echo/a", "Host: localhost\r\nContent-Length: 9", "{"));
    }
    await().until(() -> waiting.size() == 40);
    assertThat(caller(null).get("/open", JsonObject::fields)).containsKey("ok");
    waiting.forEach(
        reply -> reply.completeExceptionally(new HeddleException(Kind.CONFLICT, "late")));
    assertThat(new String(sockets.get(0).getInputStream().readAllBytes(), UTF_8))
        .contains(" 409 ", "late");
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  void whereNamesAreBelievedACallerWhoGivesNoneIsNotTheOperator() {
    service =
        HttpService.bind("test", config("127.0.0.1:0"), ClusterSettings.RM_HTTP_ADDRESS, SECRET);
    service.serve(
        new Router()
            .trustUserNames(true)
            .add(
                "GET",
                "/who",
                Access.USERS,
                call -> Reply.json(JsonObject.of("user", call.user()))));
    Function<JsonObject, String> user = json -> json.string("user");

    assertThat(caller(null).get("/who", user)).isEqualTo("dr.who");
    assertThat(caller(null).get("/who?user.name=ada", user)).isEqualTo("ada");
    assertThat(caller(SECRET.clusterCredential()).get("/who", user))
        .isEqualTo(System.getProperty("user.name"));
  }

  private void serve(ClusterKeys keys) {
    service =
        HttpService.bind("test", config("127.0.0.1:0"), ClusterSettings.RM_HTTP_ADDRESS, keys);
    service.serve(
        new Router()
            .get("/open", call -> Reply.json(JsonObject.of("ok", true)))
            .get(
                "/bug",
                call -> {
                  throw new IllegalStateException("private detail");
                })
            .add(
                "POST",
                "/echo/{name}",
                Access.OPERATOR,
                call ->
                    Reply.json(
                        JsonObject.of("name", call.path("name"))
                            .put("q", call.query("q", ""))
                            .put("n", call.body(json -> json.longValue("n")))))
            .add(
                "GET",
                "/own/{attempt}",
                Access.ATTEMPTS,
                call -> {
                  call.requireAccessTo(AttemptId.parse(call.path("attempt")));
                  return Reply.empty(202);
                })
            .addAsync(
                "GET",
                "/later",
                Access.OPERATOR,
                call -> {
                  CompletableFuture<Reply> reply = new CompletableFuture<>();
                  waiting.add(reply);
                  return reply;
                }));
  }

  private static Config config(String address) {
    return Config.defaults().with(Map.of(ClusterSettings.RM_HTTP_ADDRESS.key(), address));
  }

  private HttpCaller caller(Credential credential) {
    return new HttpCaller("daemon", service.address().toString(), credential);
  }

  private Socket send(String line, String headers, String body) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), service.address().port());
    socket.setSoTimeout(30_000);
    socket
        .getOutputStream()
        .write(
            (line + " HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n" + body)
                .getBytes(UTF_8));
    return socket;
  }

  private String raw(String line, String headers, String body) throws IOException {
    try (Socket socket = send(line, headers, body)) {
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static void refused(Kind kind, String words, ThrowingCallable call) {
    assertThatThrownBy(call)
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(HeddleException.class, e -> assertThat(e.kind()).isEqualTo(kind));
  }
}
