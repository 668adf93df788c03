package dev.heddle.resourcemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.transport.wire.MasterOutcome;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WebProxyTest extends ClusterTestBase {
  private final HttpClient browser =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private HttpServer pages;
  private String origin;
  private FakeNode node;

  @BeforeEach
  void servePages() throws IOException {
    start();
    node = cluster.addNode(65536);
    pages = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    origin = "http://127.0.0.1:" + pages.getAddress().getPort();
    pages.createContext(
        "/",
        call -> {
          var headers = call.getRequestHeaders();
          String path = call.getRequestURI().toString();
          byte[] body =
              path.endsWith("vast")
                  ? new byte[WebProxy.MAX_PAGE_BYTES + 1]
                  : (path
                          + " "
                          + headers.getFirst("Cookie")
                          + " "
                          + headers.getFirst("Authorization"))
                      .getBytes(UTF_8);
          call.getResponseHeaders().add("Content-Type", "text/html");
          call.getResponseHeaders().add("Set-Cookie", "planted=1");
          if (path.endsWith("moved")) {
            call.getResponseHeaders().add("Location", origin + "/ui/jobs/?all");
          }
          if (path.endsWith("wary")) {
            call.getResponseHeaders().add("Location", "http://127.0.0.1:1/proxy/redirect/x");
          }
          if (path.endsWith("stray")) {
            call.getResponseHeaders()
                .add("Location", "http://" + cluster.rm.httpAddress() + TestCluster.APPS);
          }
          call.sendResponseHeaders(
              path.endsWith("moved") ? 302 : path.endsWith("absent") ? 404 : 200, body.length);
          call.getResponseBody().write(body);
          call.close();
        });
    pages.start();
  }

  @AfterEach
  void stopPages() {
    pages.stop(0);
  }

  @Test
  void showsAMastersPagesAndKeepsCredentialsAndCookiesApart() throws Exception {
    FakeMaster master = managed(origin + "/ui");
    String base = "/proxy/" + master.id();
    HttpResponse<String> page = get(base + "/a%20b/c/?x=1%262&user.name=ada");
    assertThat(page.body()).isEqualTo("/ui/a%20b/c/?x=1%262&user.name=ada proxy-user=ada null");
    assertThat(page.headers().firstValue("Content-Type")).hasValue("text/html");
    assertThat(page.headers().firstValue("Set-Cookie")).isEmpty();
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("connect-src " + cluster.rm.httpAddress() + base + "/;");
    assertThat(get(base).body()).startsWith("/ui ");
    assertThat(get(base + "/absent").statusCode()).isEqualTo(404);
    assertThat(get(base + "/moved").headers().firstValue("Location")).hasValue(base + "/jobs/?all");
    assertThat(get(base + "/stray").body()).contains("which is not its own");
    assertThat(get(base + "/wary").body()).contains("did not recognise this proxy");
    assertThat(
            get(base.replace("/proxy/", "/proxy/redirect/") + "/jobs/?all")
                .headers()
                .firstValue("Location"))
        .hasValue(base + "/jobs/?all");
    assertThat(get(base + "/vast").body()).contains("32 MiB");

    pages.stop(0);
    assertThat(get(base + "/").statusCode()).isEqualTo(502);
    master.finish(MasterOutcome.SUCCEEDED);
    assertThat(get(base + "/").headers().firstValue("Location")).hasValue(origin + "/ui");
  }

  @Test
  void reachesNothingButTheMastersNode() throws Exception {
    // An address set aside for documents. It is compared, and never dialled.
    HttpResponse<String> elsewhere = get("/proxy/" + managed("192.0.2.1:80").id() + "/");
    assertThat(elsewhere.statusCode()).isEqualTo(403);
    assertThat(elsewhere.body()).contains("not on its ApplicationMaster's node");

    FakeMaster outside =
        cluster.connectUnmanaged(
            cluster.submit(Submission.builder(cluster.newId()).unmanaged(true)));
    outside.trackingUrl = origin;
    assertThat(get("/proxy/" + outside.register().id() + "/").statusCode()).isEqualTo(403);

    ApplicationId file = managed("file:///etc/hostname").id();
    assertThat(get("/proxy/" + file + "/").headers().firstValue("Location"))
        .hasValue("/ui/apps/" + file);
    assertThat(get("/proxy/application_1_1/").statusCode()).isEqualTo(404);
  }

  private FakeMaster managed(String trackingUrl) {
    cluster.submit(cluster.managed());
    FakeMaster master = node.nextLaunchedMaster();
    master.trackingUrl = trackingUrl;
    return master.register();
  }

  private HttpResponse<String> get(String path) throws Exception {
    String credential = cluster.keys.clusterCredential(ClusterKeys.FIRST_KEY_ID).text();
    return browser.send(
        HttpRequest.newBuilder(URI.create("http://" + cluster.rm.httpAddress() + path))
            .header("Authorization", "Bearer " + credential)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
