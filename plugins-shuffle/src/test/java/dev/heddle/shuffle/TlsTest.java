package dev.heddle.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.contract.TestCertificates;
import dev.heddle.spi.contract.TestJob;
import dev.heddle.spi.contract.TestJob.Output;
import dev.heddle.spi.contract.TestJob.Pair;
import dev.heddle.spi.contract.TestNode;
import dev.heddle.spi.shuffle.ShuffleNode;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TlsTest extends ShuffleTestBase {
  private static final String WANTED = "mapreduce.shuffle.ssl.enabled=true";

  @SuppressWarnings("ArrayRecordComponent")
  private record Published(String id, String host, byte[] metadata) implements ShuffleNode {}

  private static Output published(Output output, byte[] metadata) {
    ShuffleNode node = new Published(output.node().id(), output.node().host(), metadata);
    return new Output(output.map(), output.attempt(), node, output.status());
  }

  @Test
  void outputsTravelOnlyToThePublishedCertificate() throws Exception {
    TestCertificates files = TestCertificates.make(folder);
    TestNode node =
        node(
            "yarn.http.policy=HTTPS_ONLY",
            "heddle.tls.certificate-file=" + files.certificate(),
            "heddle.tls.key-file=" + files.key());
    TestJob job = closeLater(job(2, 1, NO_RETRY).runningOn(node));
    List<Pair> many =
        IntStream.range(0, 20_000)
            .mapToObj(i -> new Pair(0, "k%05d".formatted(i), ("" + i).repeat(20)))
            .toList();
    Output large = job.map(0, node, many);
    Output small = job.map(1, node, List.of(new Pair(0, "z", "last")));

    assertThat(reduce(job, large, small).records())
        .hasSize(20_001)
        .startsWith(many.toArray(Pair[]::new));

    byte[] impostor = node.metadata().clone();
    impostor[impostor.length - 1] ^= 1;
    assertThat(reduce(job, published(large, impostor)).nextLoss().cause())
        .contains("not the one that its node published");
    byte[] plain = Arrays.copyOf(node.metadata(), Integer.BYTES);
    assertThat(reduce(job, published(large, plain)).nextLoss().serviceFailed()).isTrue();
  }

  @Test
  void aMalformedFileUrlIsRefusedByItsKey() {
    assertThatThrownBy(() -> node(WANTED, "heddle.tls.certificate-file=file:node.pem"))
        .hasMessageContaining("heddle.tls.certificate-file: must be a path");
  }

  @Test
  void whoeverAsksForTlsNeverGetsPlainText() throws Exception {
    assertThatThrownBy(() -> node(WANTED)).hasMessageContaining("must be set");
    TestNode node = node();
    TestJob job = closeLater(job(1, 1, WANTED).runningOn(node));
    Output output = job.map(0, node, List.of(new Pair(0, "k", "v")));
    assertThatThrownBy(() -> reduce(job, output).records())
        .hasMessageContaining("does not use TLS");
  }
}
