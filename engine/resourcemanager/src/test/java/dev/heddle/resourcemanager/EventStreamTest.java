package dev.heddle.resourcemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EventStreamTest extends ClusterTestBase {
  private final List<Subscriber> subscribers = new ArrayList<>();

  private record Event(String type, JsonObject data) {}

  /** It speaks HTTP/1.0, in which the stream comes as it is. */
  private final class Subscriber {
    final Socket socket;
    final BufferedReader lines;
    final String status;
    String lastId;

    Subscriber(String token, String query, String lastId) throws IOException {
      socket = new Socket(InetAddress.getLoopbackAddress(), cluster.rm.httpAddress().port());
      socket.setSoTimeout((int) TestCluster.PATIENCE.toMillis());
      subscribers.add(this);
      String request =
          "GET /ws/v1/cluster/events%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nLast-Event-ID: %s\r\n\r\n";
      socket.getOutputStream().write(request.formatted(query, token, lastId).getBytes(UTF_8));
      lines = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      status = lines.readLine().split(" ", -1)[1];
    }

    /** Null at the stream's end. */
    Event next() throws IOException {
      Map<String, String> fields = new HashMap<>();
      for (String line; (line = lines.readLine()) != null; ) {
        if (line.isEmpty() && fields.containsKey("data")) {
          lastId = fields.get("id");
          return new Event(fields.get("event"), Json.parse(fields.get("data").getBytes(UTF_8)));
        }
        String[] field = (line + ": ").split(": ", 2);
        fields.put(field[0], field[1].replaceFirst(": $", ""));
      }
      return null;
    }

    JsonObject until(String state) throws IOException {
      while (true) {
        JsonObject data = Objects.requireNonNull(next()).data;
        if (data.string("state", "").equals(state)) {
          return data;
        }
      }
    }
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Subscriber subscriber : subscribers) {
      subscriber.socket.close();
    }
  }

  @Test
  void tellsOfApplicationsNodesAndTheClusterAndResumesWhereItWasLeft() throws IOException {
    start();
    Subscriber all = new Subscriber(token("ada"), "", "");
    assertThat(all.next().data.object("clusterMetrics").longValue("activeNodes")).isZero();

    FakeNode node = cluster.addNode(4096);
    assertThat(all.until("RUNNING").string("id")).isEqualTo(node.id.toString());
    String name = "two\n\nevent: gap\ndata: {}\n\nlines";
    ApplicationId id =
        cluster.submit(Submission.builder(cluster.newId()).unmanaged(true).name(name));
    assertThat(all.until("ACCEPTED").string("name")).isEqualTo(name);
    all.socket.close();

    cluster.kill(id);
    node.unregister();
    Subscriber resumed = new Subscriber(token("ada"), "?types=application,node", all.lastId);
    assertThat(List.of(resumed.next(), resumed.next()))
        .extracting(event -> event.type + " " + event.data.string("state"))
        .containsExactly("application KILLED", "node SHUTDOWN");
    assertThat(new Subscriber(token("ada"), "?types=node", "1-1").next().type).isEqualTo("gap");
    assertThat(new Subscriber(token("ada"), "?types=containers", "").status).isEqualTo("400");
  }

  @Test
  void aUserHearsOnlyOfWhatTheyMayViewAndOnlyWhileTheirTokenLasts() throws IOException {
    start();
    Subscriber vic = new Subscriber(token("vic"), "?types=application", "");
    cluster.kill(cluster.submit(Submission.builder(cluster.newId()).unmanaged(true)));
    ApplicationId shared =
        cluster.submit(Submission.builder(cluster.newId()).unmanaged(true).viewAcl("vic"));
    assertThat(vic.next().data.string("id")).isEqualTo(shared.toString());

    String brief = cluster.keys.userToken("vic", Instant.now().plusSeconds(4)).text();
    Subscriber expiring = new Subscriber(brief, "?types=node", "");
    assertThat(expiring.status).isEqualTo("200");
    assertThat(expiring.next()).isNull();
  }

  @Test
  void subscribersAreLimitedAndThoseWhoHangUpMakeRoom() throws IOException {
    start();
    for (int i = 0; i < EventStream.MOST_SUBSCRIBERS; i++) {
      String user = "user" + i / EventStream.MOST_PER_USER;
      assertThat(new Subscriber(token(user), "", "").status).isEqualTo("200");
      if (i == EventStream.MOST_PER_USER) {
        assertThat(new Subscriber(token("user0"), "", "").status).isEqualTo("503");
      }
    }
    assertThat(new Subscriber(token("late"), "", "").status).isEqualTo("503");
    subscribers.get(0).socket.close();
    TestCluster.eventually(
        () -> assertThat(new Subscriber(token("late"), "", "").status).isEqualTo("200"));
  }

  @Test
  void theLogKeepsItsLatestEvents() {
    EventLog log = new EventLog();
    for (int i = 1; i <= EventLog.CAPACITY + 5; i++) {
      log.add(ApplicationReport.builder(new ApplicationId(1, i)).build());
    }
    assertThat(log.after(2, 2))
        .extracting(event -> event.application().id().id())
        .containsExactly(6, 7);
    assertThat(log.after(log.last() - 1, 9))
        .extracting(EventLog.Event::number)
        .containsExactly(log.last());
  }

  @Test
  void theHistoryAveragesItsSamplesAndForgetsOldOnes() {
    UseHistory history = new UseHistory(2000);
    for (int i = 1; i <= 1802; i++) {
      history.add(2000L * i, i % 2 * 100, 0, i, 0, 0);
    }
    assertThat(history.write("10m").strings("running")).hasSize(300).endsWith("1801.0", "1802.0");
    assertThat(history.write("1h").strings("running")).startsWith("3.5").endsWith("1801.5");
    assertThat(history.write("24h").strings("memory")).hasSize(13).containsOnly("50.0");
  }

  private String token(String user) {
    return cluster.keys.userToken(user, Instant.now().plusSeconds(3600)).text();
  }
}
