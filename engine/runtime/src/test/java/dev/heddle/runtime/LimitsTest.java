package dev.heddle.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.SecuritySettings;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LimitsTest {
  private static final ClusterKeys KEYS = ClusterKeys.of("one secret".getBytes(UTF_8));

  private static HttpService serve(String key, String value) {
    Config config =
        Config.defaults()
            .with(Map.of(ClusterSettings.RM_HTTP_ADDRESS.key(), "127.0.0.1:0", key, value));
    HttpService service = HttpService.bind("test", config, ClusterSettings.RM_HTTP_ADDRESS, KEYS);
    service.serve(
        new Router()
            .trustUserNames(true)
            .guard(call -> CompletableFuture.completedFuture(null))
            .add(
                "GET",
                "/who",
                Router.Access.USERS,
                call -> Reply.json(JsonObject.of("user", call.user()))));
    return service;
  }

  private static String who(HttpService service, Credential credential) {
    return new HttpCaller("daemon", service.address().toString(), credential)
        .get("/who?user.name=eve", json -> json.string("user"));
  }

  private static Credential token(String user) {
    return KEYS.userToken(user, Instant.now().plusSeconds(600));
  }

  @Test
  void aCallerGetsItsRateAndNoMore() {
    long[] now = {-5};
    RateLimit limit = new RateLimit(10, () -> now[0]);
    assertThat(IntStream.range(0, 100).filter(i -> limit.admit("ada")).count()).isEqualTo(10);
    now[0] += 300_000_000;
    assertThat(IntStream.range(0, 100).filter(i -> limit.admit("ada")).count()).isEqualTo(3);
    now[0] += 60_000_000_000L;
    assertThat(IntStream.range(0, 100).filter(i -> limit.admit("ada")).count()).isEqualTo(10);
  }

  @Test
  void aFloodingUserIsRefusedAndNobodyElse() {
    try (HttpService service = serve(SecuritySettings.REQUEST_RATE.key(), "1")) {
      assertThatThrownBy(() -> IntStream.range(0, 50).forEach(i -> who(service, token("ada"))))
          .hasMessageContaining("limit of 1 calls a second");
      assertThat(who(service, token("bob"))).isEqualTo("bob");
      assertThat(IntStream.range(0, 5).mapToObj(i -> who(service, KEYS.clusterCredential())))
          .containsOnly("eve");
    }
  }

  @Test
  void oneCallerCannotFillTheMemoryWithBodies() {
    BodyBudget budget = new BodyBudget();
    budget.take("ada", BodyBudget.BYTES_PER_CALLER);
    assertThatThrownBy(() -> budget.take("ada", 1)).hasMessageContaining("64 MiB");
    budget.take("bob", 1);
    budget.release("ada", 1);
    budget.take("ada", 1);
  }

  @Test
  void aNameIsBelievedOnlyFromTheListedNetworks() {
    String key = SecuritySettings.SIMPLE_NETWORKS.key();
    try (HttpService near = serve(key, "10.0.0.0/8, 127.0.0.0/31");
        HttpService far = serve(key, "127.0.0.2/31, ::1, fd00::/8")) {
      assertThat(who(near, null)).isEqualTo("eve");
      assertThatThrownBy(() -> who(far, null)).hasMessageContaining("needs a bearer credential");
      assertThat(who(far, token("ada"))).isEqualTo("ada");
    }
    for (String bad : List.of("localhost", "10.0.0/8", "10.0.0.0/33", "300.1.1.1", "a:b")) {
      assertThatThrownBy(() -> Config.defaults().with(Map.of(key, bad)).check())
          .hasMessageContaining("10.1.0.0/16");
    }
  }

  @Test
  void aClientThatIsStillWritingLearnsWhyItIsRefused() {
    try (HttpService service = serve(SecuritySettings.SIMPLE_NETWORKS.key(), "127.0.0.2")) {
      HttpCaller stranger = new HttpCaller("daemon", service.address().toString(), null);
      JsonObject large = JsonObject.of("text", "x".repeat(12 << 20));
      for (int i = 0; i < 3; i++) {
        assertThatThrownBy(() -> stranger.post("/who", large, json -> json))
            .hasMessageContaining("needs a bearer credential");
      }
    }
  }
}
