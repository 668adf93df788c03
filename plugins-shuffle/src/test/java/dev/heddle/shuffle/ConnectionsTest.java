package dev.heddle.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.shuffle.format.Proofs;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.spi.contract.ShuffleContract;
import dev.heddle.spi.contract.TestJob;
import dev.heddle.spi.contract.TestJob.Loss;
import dev.heddle.spi.contract.TestJob.Output;
import dev.heddle.spi.contract.TestJob.Pair;
import dev.heddle.spi.contract.TestJob.Reducer;
import dev.heddle.spi.contract.TestNode;
import dev.heddle.spi.shuffle.MapOutput;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Restarts, limits, and peers that do not keep to the protocol. */
class ConnectionsTest extends ShuffleTestBase {
  private static final List<Pair> RECORDS = List.of(new Pair(0, "key", "value"));
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Duration LONG = Duration.ofSeconds(60);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Stranger(String id, String host, byte[] metadata) implements ShuffleNode {}

  @Test
  void aReducerRidesOutARestart() throws Exception {
    TestNode node = node();
    TestJob job = job(1, 1).runningOn(node);
    MapOutput output = job.map(0, node, RECORDS);
    node.close();
    Reducer reducer = reduce(job, output);
    await().atMost(LONG).until(() -> job.counter("FAILED_SHUFFLE") >= 2);
    node.restart();
    ShuffleContract.assertGives(List.of(RECORDS), reducer);
  }

  @Test
  void aNodeWhosePortWasTakenFindsAnother() throws Exception {
    TestNode node = node();
    Path state = node.folderOf("state").resolve("port");
    String before = Files.readString(state);
    node.close();
    closeLater(new ServerSocket(Wire.port(node.metadata()), 1, LOOPBACK));
    node.restart();
    assertThat(Files.readString(state)).startsWith("version=1 port=").isNotEqualTo(before);
    Files.writeString(state, "\0\0\0");
    node.restart();
    Files.writeString(state, "version=2 more");
    assertThatThrownBy(node::restart).hasMessageContaining("from a newer Heddle");
  }

  @Test
  void aSetPortThatIsTakenIsNamed() throws Exception {
    int port = closeLater(new ServerSocket(0, 1, LOOPBACK)).getLocalPort();
    assertThatThrownBy(() -> node("heddle.shuffle.port=" + port))
        .hasMessageContaining("cannot listen on 127.0.0.1:" + port);
  }

  @Test
  void aHungServiceHoldsUpNeitherOtherNodesNorTheNextAttempt() throws Exception {
    TestNode node = node();
    TestJob job = job(2, 1, READ_TIMEOUT + "=0").runningOn(node);
    ServerSocket silent = closeLater(new ServerSocket(0, 1, LOOPBACK));
    Reducer reducer = reduce(job, outputAt(silent));
    closeLater(silent.accept());
    reducer.offer(job.map(1, node, RECORDS));
    reducer.offer(job.map(0, node, RECORDS));
    ShuffleContract.assertGives(List.of(RECORDS, RECORDS), reducer);
  }

  @Test
  void aHangIsReportedAfterOneTimeout() throws Exception {
    TestJob job = job(1, 1, READ_TIMEOUT + "=200");
    MapOutput output = outputAt(closeLater(new ServerSocket(0, 5, LOOPBACK)));
    assertThat(reduce(job, output).nextLoss().cause())
        .endsWith(addressOf(output.node()) + ": timed out: it sent nothing for 200 ms");
    assertThat(job.counter("FAILED_SHUFFLE")).isOne();
  }

  @Test
  void aServiceThatLacksTheSecretIsNotBelieved() throws Exception {
    ServerSocket server = closeLater(new ServerSocket(0, 1, LOOPBACK));
    Reducer reducer = reduce(job(1, 1, NO_RETRY), outputAt(server));
    closeLater(server.accept())
        .getOutputStream()
        .write(ByteBuffer.allocate(200).putInt(Wire.MAGIC).array());
    assertThat(reducer.nextLoss().cause()).contains("cannot prove that it knows the job's secret");
  }

  @Test
  void anotherKindOfServerIsReportedAtOnce() throws Exception {
    ServerSocket server = closeLater(new ServerSocket(0, 1, LOOPBACK));
    Reducer reducer = reduce(job(1, 1), outputAt(server));
    closeLater(server.accept()).getOutputStream().write("HTTP/1.1 400".getBytes(UTF_8));
    Loss loss = reducer.nextLoss();
    assertThat(loss.cause()).contains("not Heddle's shuffle");
    assertThat(loss.serviceFailed()).isTrue();
  }

  @Test
  void aNewerConsumerIsToldWhyItIsRefused() throws Exception {
    Socket socket = connect(node());
    socket.getOutputStream().write((Wire.GREETING + "\2\0\0").getBytes(UTF_8));
    assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
        .contains("version 2", "has version 1");
  }

  @Test
  void aReducerWaitsWhileTheServiceIsFull() throws Exception {
    TestNode node = node("heddle.shuffle.max-connections=4");
    TestJob job = job(1, 1, NO_RETRY).runningOn(node);
    List<Socket> held = List.of(signIn(node, job), signIn(node, job), signIn(node, job));
    Reducer reducer = reduce(job, job.map(0, node, RECORDS));
    await().atMost(LONG).until(() -> job.counter("FAILED_SHUFFLE") >= 2);

    TestJob other =
        new TestJob(new PullShuffle(), folder, "application_1_2", settings(), 1, 1).runningOn(node);
    assertThat(reduce(other, other.map(0, node, RECORDS)).records()).isEqualTo(RECORDS);
    held.get(0).close();
    ShuffleContract.assertGives(List.of(RECORDS), reducer);
  }

  @Test
  void silentStrangersShutNobodyOut() throws Exception {
    TestNode node = node("heddle.shuffle.max-connections=4", "heddle.shuffle.threads=1");
    TestJob job = job(1, 1).runningOn(node);
    Socket oldest = connect(node);
    for (int i = 0; i < 8; i++) {
      connect(node);
    }
    assertThat(oldest.getInputStream().read()).isEqualTo(-1);
    assertThat(reduce(job, job.map(0, node, RECORDS)).records()).isEqualTo(RECORDS);
  }

  @Test
  void aNameCannotLeaveTheApplicationsFolder() throws Exception {
    TestNode node = node();
    TestJob job = job(1, 1).runningOn(node);
    Files.copy(fileOf(node, job.map(0, node, RECORDS)), node.folderOf("private.out"));
    Socket socket = signIn(node, job);
    byte[] name = "../../private".getBytes(UTF_8);
    socket
        .getOutputStream()
        .write(
            ByteBuffer.allocate(9 + name.length)
                .putInt(5 + name.length)
                .putInt(0)
                .put((byte) name.length)
                .put(name)
                .array());
    DataInputStream in = new DataInputStream(socket.getInputStream());
    assertThat(in.readByte()).isEqualTo(Wire.MISSING);
    assertThat(in.readUTF()).contains("only letters, digits and underscores");
  }

  @Test
  void garbageAndOversizedRequestsEndOnlyTheirOwnConnection() throws Exception {
    TestNode node = node();
    TestJob job = job(1, 1).runningOn(node);
    Random random = new Random(1);
    for (int length :
        new int[] {-1, 0, 4, 5, 1_000, Wire.MAX_REQUEST_BYTES + 1, Integer.MAX_VALUE}) {
      byte[] garbage = new byte[2_000];
      random.nextBytes(garbage);
      ByteBuffer.wrap(garbage).putInt(length);
      for (Socket socket : List.of(connect(node), signIn(node, job))) {
        socket.getOutputStream().write(garbage);
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
    }
    assertThat(reduce(job, job.map(0, node, RECORDS)).records()).isEqualTo(RECORDS);
  }

  @Test
  void aReducersOwnFullDiskIsNotBlamedOnTheMap() throws Exception {
    TestNode node = node();
    TestJob job = job(1, 1).withMemory(1 << 20).runningOn(node);
    Reducer reducer = reduce(job);
    Files.delete(reducer.scratchFolder());
    reducer.offer(job.map(0, node, List.of(new Pair(0, "key", "v".repeat(2 << 20)))));
    assertThat(reducer.nextLoss()).isNull();
    assertThatThrownBy(reducer::records).hasMessageContaining(reducer.scratchFolder().toString());
  }

  private static MapOutput outputAt(ServerSocket server) {
    byte[] metadata = Wire.metadata(server.getLocalPort());
    return new Output(
        0, -1, new Stranger("stranger", LOOPBACK.getHostAddress(), metadata), new byte[0]);
  }

  private Socket connect(TestNode node) throws IOException {
    return closeLater(new Socket(LOOPBACK, Wire.port(node.metadata())));
  }

  private Socket signIn(TestNode node, TestJob job) throws IOException {
    Socket socket = connect(node);
    OutputStream out = socket.getOutputStream();
    InputStream in = socket.getInputStream();
    byte[] nonce = Proofs.nonce();
    out.write((Wire.GREETING + "\1\0" + (char) APPLICATION.length() + APPLICATION).getBytes(UTF_8));
    out.write(nonce);
    in.skipNBytes(5);
    out.write(Proofs.ofConsumer(job.secret(), APPLICATION, nonce, in.readNBytes(Wire.NONCE_BYTES)));
    assertThat(in.read()).isEqualTo(Wire.OK);
    in.skipNBytes(Wire.PROOF_BYTES);
    return socket;
  }
}
