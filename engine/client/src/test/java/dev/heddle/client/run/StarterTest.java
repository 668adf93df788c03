package dev.heddle.client.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class StarterTest {
  private static final ContainerId ID = ContainerId.parse("container_1405950053048_0016_01_000284");
  private static final Container CONTAINER =
      Container.builder(ID, new NodeId("127.0.0.1", 1), Resource.of(512, 1)).build();

  private HeddleException answer;
  private final Starter starter = new Starter(launches -> Map.of(ID, answer));

  @Test
  void aNodeThatDiesInTheCallIsAskedUntilItTells() throws IOException {
    ServerSocket node = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    CompletableFuture<?> death = CompletableFuture.runAsync(() -> dieOnHearing(node));
    HeddleException cutOff = call(node);
    death.join();
    HeddleException absent = call(node);

    assertThat(start(absent)).as("it cannot have started").containsOnlyKeys(ID);
    assertThat(starter.takeDoubtful(Set.of(ID))).isEmpty();

    for (HeddleException why :
        new HeddleException[] {cutOff, absent, new HeddleException(Kind.UNAVAILABLE, "not yet")}) {
      assertThat(start(why)).isEmpty();
      assertThat(starter.takeDoubtful(Set.of(ID))).containsExactly(CONTAINER);
    }
    assertThat(start(new HeddleException(Kind.CONFLICT, "already started"))).isEmpty();
    assertThat(starter.takeDoubtful(Set.of(ID))).isEmpty();
  }

  @Test
  void oneThatHasCompletedIsNotAskedAbout() {
    assertThat(start(new HeddleException(Kind.UNREACHABLE, "no answer"))).isEmpty();
    assertThat(starter.takeDoubtful(Set.of())).isEmpty();
  }

  private Map<ContainerId, HeddleException> start(HeddleException why) {
    answer = why;
    return starter.start(Map.of(CONTAINER, LaunchContext.of("true")));
  }

  private static HeddleException call(ServerSocket node) {
    HttpCaller caller = new HttpCaller("NodeManager", "127.0.0.1:" + node.getLocalPort(), null);
    return catchThrowableOfType(
        HeddleException.class, () -> caller.post("/", new JsonObject(), json -> json));
  }

  private static void dieOnHearing(ServerSocket node) {
    try (Socket call = node.accept();
        node) {
      assertThat(call.getInputStream().read()).isEqualTo('P');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
