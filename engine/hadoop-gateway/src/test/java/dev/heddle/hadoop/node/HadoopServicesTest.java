package dev.heddle.hadoop.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.hadoop.StockHadoop;
import dev.heddle.protocol.AttemptId;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.jar.JarOutputStream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.tools.ToolProvider;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.junit.jupiter.api.Test;

class HadoopServicesTest extends NodeFixture {
  private static final String SERVICES = "yarn.nodemanager.aux-services";

  private static final String RECORDER =
      """
      import java.nio.ByteBuffer;
      import java.nio.file.*;
      import org.apache.hadoop.yarn.server.api.*;

      public class Recorder extends AuxiliaryService {
        public Recorder() { super("recorder"); }
        protected void serviceStart() { note("start " + getConfig().get("recorder.word")); }
        protected void serviceStop() { note("stop"); }
        public ByteBuffer getMetaData() { return ByteBuffer.wrap("meta".getBytes()); }
        public void initializeApplication(ApplicationInitializationContext c) {
          note("application " + c.getUser() + " " + c.getApplicationDataForService().get());
        }
        public void initializeContainer(ContainerInitializationContext c) {
          note("container " + c.getContainerId() + " " + c.getResource().getMemorySize());
        }
        public void stopContainer(ContainerTerminationContext c) {
          note("ended " + c.getContainerId());
          throw new IllegalStateException("which harms nothing");
        }
        public void stopApplication(ApplicationTerminationContext c) {
          note("ended " + c.getApplicationId());
        }
        private void note(String line) {
          try {
            Files.writeString(Path.of(getRecoveryPath() + "/events"), line + "\\n",
                StandardOpenOption.CREATE, StandardOpenOption.APPEND);
          } catch (java.io.IOException e) { throw new IllegalStateException(e); }
        }
      }
      """;

  @Test
  void aServiceLoadsFromItsOwnClassPathAndHearsWhatHadoopWouldTellIt() throws Exception {
    Path classes = Files.createDirectory(folder.resolve("classes"));
    String hadoop =
        StockHadoop.jar("hadoop-common")
            + ":"
            + StockHadoop.jar("hadoop-yarn-api")
            + ":"
            + StockHadoop.jar("hadoop-annotations");
    Path source = Files.writeString(classes.resolve("Recorder.java"), RECORDER);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-nowarn", "-cp", hadoop, source.toString()))
        .isZero();
    settings.put(SERVICES, "recorder,spark_shuffle");
    settings.put(SERVICES + ".recorder.class", "Recorder");
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(classes.resolve("r.jar")))) {
      jar.putNextEntry(new ZipEntry("Recorder.class"));
      Files.copy(classes.resolve("Recorder.class"), jar);
    }
    settings.put(SERVICES + ".recorder.classpath", classes + "/*");
    settings.put(SERVICES + ".spark_shuffle.class", "org.example.Absent");
    settings.put("recorder.word", "hello");
    startCluster();

    ContainerId plain = start(launch("echo $NM_AUX_SERVICE_recorder | base64 -d"));
    end(plain);
    assertThat(stdout(plain)).isEqualTo("meta");
    ContainerLaunchContext launch = launch("true");
    launch.setServiceData(Map.of("recorder", ByteBuffer.wrap(new byte[] {7})));
    end(start(launch));
    launch.setServiceData(Map.of("spark_shuffle", ByteBuffer.allocate(0)));
    assertThat(start(rpc, token(obtain()), launch).getFailedRequests().values())
        .singleElement()
        .matches(why -> why.getMessage().contains("spark_shuffle.classpath is not set"));

    cluster.kill(application);
    Path events = folder.resolve("nm-local-dir/state/services/recorder/events");
    await().until(() -> Files.readAllLines(events).contains("ended " + application));
    node.close();
    assertThat(Files.readAllLines(events))
        .startsWith("start hello", "container " + plain + " 256", "ended " + plain)
        .contains("application etl 7")
        .endsWith("stop");
  }

  @Test
  void hadoopsShuffleHandlerServesMapOutputAndPortsOutliveARestart() throws Exception {
    settings.put(SERVICES, "mapreduce_shuffle");
    settings.put(SERVICES + ".mapreduce_shuffle.class", "org.apache.hadoop.mapred.ShuffleHandler");
    settings.put("mapreduce.shuffle.port", "0");
    startCluster();

    ByteBuffer index = ByteBuffer.allocate(32).putLong(0).putLong(7).putLong(7);
    CRC32 checksum = new CRC32();
    checksum.update(index.array(), 0, 24);
    Path output = Files.createDirectories(folder.resolve("output/map"));
    Files.write(output.resolve("file.out.index"), index.putLong(checksum.getValue()).array());
    Files.writeString(output.resolve("file.out"), "records");
    Files.copy(
        output.resolve("file.out.index"),
        Files.createDirectory(output.resolveSibling("link")).resolve("file.out.index"));
    Files.createSymbolicLink(output.resolveSibling("link/file.out"), output.resolve("file.out"));

    ContainerLaunchContext launch = launch("cp -a " + output.getParent() + " $LOCAL_DIRS");
    Token<?> jobToken = new Token<>(new byte[0], "secret".getBytes(UTF_8), new Text(), new Text());
    launch.setServiceData(
        Map.of("mapreduce_shuffle", ByteBuffer.wrap(WritableUtils.toByteArray(jobToken))));
    var response = start(rpc, token(obtain()), launch);
    int port = response.getAllServicesMetaData().get("mapreduce_shuffle").getInt();
    assertThat(end(response.getSuccessfullyStartedContainers().get(0)).getExitStatus()).isZero();

    assertThat(fetch(port, "map", "secret").body()).endsWith("records");
    assertThat(fetch(port, "map", "guess").statusCode()).isEqualTo(401);
    assertThat(fetch(port, "link", "secret").body()).doesNotContain("records");

    node.close();
    startNode();
    rpc = connect(KEYS, new AttemptId(application, 1), nodeId);
    assertThat(end(start(launch("true"))).getExitStatus()).isZero();
    assertThat(fetch(port, "map", "guess").statusCode()).isEqualTo(401);
  }

  private HttpResponse<String> fetch(int port, String map, String secret) throws Exception {
    String job = application.toString().replace("application", "job");
    String path = "/mapOutput?job=" + job + "&reduce=0&map=" + map;
    Mac mac = Mac.getInstance("HmacSHA1");
    mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA1"));
    String hash = Base64.getEncoder().encodeToString(mac.doFinal((port + path).getBytes(UTF_8)));
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .build()
        .send(
            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .headers("name", "mapreduce", "version", "1.0.0", "UrlHash", hash)
                .timeout(PATIENCE)
                .build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
