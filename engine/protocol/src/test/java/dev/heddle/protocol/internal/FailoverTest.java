package dev.heddle.protocol.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class FailoverTest {
  private static final Duration LONG = Duration.ofHours(1);

  private final List<HttpServer> servers = new ArrayList<>();
  private final AtomicInteger standbyCalls = new AtomicInteger();

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void followsAStandbyToTheLeaderAndThenGoesStraightThere() throws IOException {
    String leader = serve(FailoverTest::echo);
    HttpCaller caller = caller(nobody() + "," + serve(call -> standBy(call, leader)), LONG);
    for (int i = 0; i < 3; i++) {
      assertThat(post(caller)).isEqualTo("sent");
    }
    assertThat(standbyCalls).hasValue(1);
  }

  @Test
  void waitsOutAnElectionAndABrokenAnswer() throws IOException {
    String elected =
        serve(
            call -> {
              if (standbyCalls.get() < 3) {
                standBy(call, null);
              } else if (standbyCalls.getAndIncrement() == 3) {
                call.sendResponseHeaders(200, 100);
                call.getResponseBody().write('{');
                call.getResponseBody().flush();
                throw new IOException("killed in mid-answer");
              } else {
                echo(call);
              }
            });
    assertThat(post(caller(elected + "," + nobody(), LONG))).isEqualTo("sent");
  }

  @Test
  void failsAtOnceIfNothingHasEverAnswered() throws IOException {
    String addresses = nobody() + ", " + nobody();
    assertThatThrownBy(() -> post(caller(addresses, LONG)))
        .hasMessageContainingAll("cannot reach the ResourceManager at", "(tried " + addresses);
  }

  @Test
  void waitsOnceForOneThatHasAnsweredAndThenGivesUp() throws IOException {
    HttpCaller caller = caller(serve(FailoverTest::echo), Duration.ofSeconds(1));
    post(caller);
    stop();
    assertThatThrownBy(() -> post(caller))
        .isInstanceOfSatisfying(
            HeddleException.class, e -> assertThat(e.kind()).isEqualTo(Kind.UNREACHABLE))
        .hasMessageContaining("after waiting");
    assertThatThrownBy(() -> post(caller)).hasMessageNotContaining("after waiting");
  }

  @Test
  void theLeadersOwnRefusalIsFinal() throws IOException {
    String busy = serve(call -> refuse(call, 503));
    String other = serve(call -> standBy(call, busy));
    assertThatThrownBy(() -> post(caller(busy + "," + other, LONG))).hasMessage("not now");
    assertThat(standbyCalls).hasValue(0);
  }

  private static HttpCaller caller(String addresses, Duration patience) {
    return HttpCaller.ofResourceManagers(addresses, null, patience);
  }

  private static String post(HttpCaller caller) {
    return caller.post("/x", JsonObject.of("body", "sent"), json -> json.string("body"));
  }

  private static void echo(HttpExchange call) throws IOException {
    answer(call, 200, call.getRequestBody().readAllBytes());
  }

  private void standBy(HttpExchange call, String leader) throws IOException {
    standbyCalls.incrementAndGet();
    call.getResponseHeaders().add(HttpCaller.STANDBY_HEADER, "true");
    if (leader != null) {
      call.getResponseHeaders().add("Location", "http://" + leader + "/x");
    }
    refuse(call, leader == null ? 503 : 307);
  }

  private static void refuse(HttpExchange call, int status) throws IOException {
    answer(
        call,
        status,
        Json.bytes(ErrorJson.write(new HeddleException(Kind.UNAVAILABLE, "not now"))));
  }

  private static void answer(HttpExchange call, int status, byte[] body) throws IOException {
    call.sendResponseHeaders(status, body.length);
    call.getResponseBody().write(body);
    call.close();
  }

  private String nobody() throws IOException {
    String address = serve(FailoverTest::echo);
    servers.remove(servers.size() - 1).stop(0);
    return address;
  }

  private String serve(HttpHandler handler) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", handler);
    server.start();
    servers.add(server);
    return "127.0.0.1:" + server.getAddress().getPort();
  }
}
