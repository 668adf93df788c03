package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.LocalResource.Visibility;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller;
import dev.heddle.protocol.internal.StagedFile;
import dev.heddle.protocol.internal.TokenSigner;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LocalisationTest extends NodeFixture {
  private FileServer web;
  private int sequence;

  @BeforeEach
  void startServer() throws IOException {
    web = new FileServer();
  }

  @AfterEach
  void stopServer() {
    web.close();
  }

  @Test
  void manyContainersShareOneFetchWhichHoldsUpNoOther() throws Exception {
    startNode();
    LocalResource slow = web.serveLate("/slow", bytes("late"));
    List<ContainerId> ids = IntStream.range(0, 20).mapToObj(i -> start(cat(slow))).toList();
    assertThat(output(cat(web.serve("/quick", bytes("now"))))).isEqualTo("now");
    caller().stop(List.of(ids.get(0)));
    assertThat(end(ids.get(0)).exitStatus()).isEqualTo(ExitStatus.KILLED_BY_APPMASTER);

    web.gate.complete(null);
    for (ContainerId id : ids.subList(1, 20)) {
      assertThat(end(id).exitStatus()).isZero();
      assertThat(log(id, LogCursor.STDOUT)).isEqualTo("late");
    }
    assertThat(output(cat(slow))).isEqualTo("late");
    assertThat(web.requests).containsExactlyInAnyOrder("/slow", "/quick");
    manager.finish(APP);
    await().until(() -> cached().isEmpty());
  }

  @Test
  void visibilityDecidesWhoShares() throws Exception {
    startNode();
    Map<Visibility, Integer> fetches =
        Map.of(Visibility.PUBLIC, 1, Visibility.PRIVATE, 2, Visibility.APPLICATION, 3);
    for (Visibility visibility : Visibility.values()) {
      LocalResource file =
          shared(web.serve("/" + visibility, bytes("x"))).withVisibility(visibility);
      runAs("ann", 1, cat(file));
      runAs("ann", 1, cat(file));
      runAs("ann", 2, cat(file));
      runAs("bob", 3, cat(file));
      assertThat(Collections.frequency(web.requests, "/" + visibility))
          .as("%s", visibility)
          .isEqualTo(fetches.get(visibility));
    }
    LocalResource undated = web.serve("/undated", bytes("x")).withVisibility(Visibility.PUBLIC);
    runAs("ann", 1, cat(undated));
    runAs("ann", 2, cat(undated));
    assertThat(Collections.frequency(web.requests, "/undated")).isEqualTo(2);
  }

  @Test
  void theCacheDropsTheLeastRecentThatIsNotInUseAndSurvivesARestart() throws Exception {
    settings.put(FileSettings.CACHE_MB.key(), "3");
    startNode();
    Map<String, LocalResource> files = new HashMap<>();
    for (String name : List.of("held", "a", "b", "c")) {
      files.put(name, shared(web.serve("/" + name, new byte[1_000_000])));
    }
    ContainerId holder = start(with("echo $$; exec sleep 300", files.get("held")));
    pids(holder, 1);
    for (String name : List.of("a", "b", "a", "c", "a", "held", "b")) {
      output(with("test -s f", files.get(name)));
    }
    assertThat(web.requests).containsExactly("/held", "/a", "/b", "/c", "/b");
    await().until(() -> cached().size() == 3);

    node.close();
    Files.createDirectories(folder.resolve("local2/filecache/draft-1/half"));
    startNode();
    output(with("test -s f", files.get("a")));
    assertThat(web.requests).hasSize(5);
    await().until(() -> cached().size() == 3);
  }

  @Test
  void aCachedFileThatWasOverwrittenIsFetchedAgain() throws Exception {
    startNode();
    LocalResource file = shared(web.serve("/f", bytes("good")));
    output(with("test -L f && chmod u+w f && echo spoilt >f", file));
    assertThat(output(cat(file))).isEqualTo("good");
    await().until(() -> cached().size() == 1);
  }

  @Test
  void aChangedSourceIsRefused() throws Exception {
    startNode();
    Path data = Files.writeString(folder.resolve("data"), "one");
    long time = Files.getLastModifiedTime(data).toMillis();
    LocalResource file = LocalResource.file(data);
    assertThat(output(cat(file.withTimestamp(time).withSize(3)))).isEqualTo("one");
    fails(file.withTimestamp(time - 1), "it has changed: it was modified at");
    fails(file.withSize(4), "it has changed, from 4 bytes to 3");
    fails(web.serve("/f", bytes("x")).withTimestamp(FileServer.MODIFIED - 1000), "it has changed");
    FileTrees.setMode(data, "rw-------");
    fails(file.withVisibility(Visibility.PUBLIC), data + " is closed to other users");
  }

  @Test
  void aBadServerOrArchiveFailsOnlyItsContainerAndLeavesNothing() throws Exception {
    settings.put(FileSettings.MAX_RESOURCE_MB.key(), "1");
    settings.put(FileSettings.FETCH_TIMEOUT.key(), "3000");
    startNode();
    ContainerId stalled = start(cat(web.serveLate("/silent", bytes("x"))));
    URI absent = web.serve("/absent", call -> call.sendResponseHeaders(404, -1)).uri();
    fails(
        LocalResource.file(URI.create(absent.toString().replace("//", "//me:pw@") + "?sig=hush")),
        "Cannot fetch " + absent + "?... as \"f\": the server answered with HTTP status 404.");
    fails(web.serve("/large", new byte[2 << 20]), "larger than the limit of 1 MB");
    fails(
        web.serve(
            "/endless",
            call -> {
              call.sendResponseHeaders(200, 0);
              call.getResponseBody().write(new byte[4 << 20]);
            }),
        FileSettings.MAX_RESOURCE_MB.key());
    fails(
        web.serve(
            "/short",
            call -> {
              call.sendResponseHeaders(200, 10);
              call.getResponseBody().write(new byte[4]);
              call.getResponseBody().flush();
            }),
        "/short");
    fails(redirect("/loop", "/loop"), "more than 10 times");
    fails(redirect("/local", folder.toUri().toString()), "redirects it to a file: URI");
    fails(web.serve("/page.zip", bytes("<html>")).unpacked(), "not a zip, jar, tar or tar.gz");
    fails(
        LocalResource.file(new StagedFile(new ApplicationId(1, 1), "key").uri("f")),
        "belongs to another application");
    assertThat(end(stalled).diagnostics())
        .contains("fell silent", FileSettings.FETCH_TIMEOUT.key());
    assertThat(cached()).isEmpty();
    web.serve("/there", bytes("moved"));
    assertThat(output(cat(redirect("/here", "/there")))).isEqualTo("moved");
  }

  @Test
  void aDiskThatIsFullOrCannotBeWrittenFailsOnlyWhatNeedsIt() throws Exception {
    settings.put(FileSettings.MAX_RESOURCE_MB.key(), Integer.toString(Integer.MAX_VALUE));
    startNode();
    fails(web.serve("/vast", call -> call.sendResponseHeaders(200, 1L << 50)), "bytes free, of");
    for (String disk : List.of("local one", "local2")) {
      assertThat(output(cat(web.serve("/" + disk.length(), bytes("fits"))))).isEqualTo("fits");
      FileTrees.delete(folder.resolve(disk + "/filecache"));
      Files.createFile(folder.resolve(disk + "/filecache"));
    }
    fails(web.serve("/f", bytes("x")), "no folder of yarn.nodemanager.local-dirs can take it");
    assertThat(output(LaunchContext.of("echo", "unharmed"))).isEqualTo("unharmed\n");
  }

  @Test
  void aWriteThatFailsMidwayLeavesNothingAndIsTriedAgain() throws Exception {
    assumeTrue(SystemPrograms.find("prlimit") != null, "needs prlimit");
    byte[] large = new byte[3 << 20];
    LocalResource file = shared(web.serve("/large", large));
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(zipped)) {
      zip.putNextEntry(new ZipEntry("entry"));
      zip.write(large);
    }
    LocalResource archive = shared(web.serve("/large.zip", zipped.toByteArray())).unpacked();
    Process daemon = NodeProcess.start(this, List.of());
    try {
      limitFiles(daemon, "1000000");
      fails(file, "the node cannot write " + folder.toRealPath());
      fails(archive, "entry: File too large");
      assertThat(cached()).isEmpty();

      limitFiles(daemon, "unlimited");
      assertThat(output(with("wc -c <f", file))).isEqualTo(large.length + "\n");
      assertThat(output(with("wc -c <f/entry", archive))).isEqualTo(large.length + "\n");
    } finally {
      daemon.getOutputStream().close();
      daemon.waitFor();
    }
  }

  @Test
  void anHttpsServerMustBeTrustedAndCannotHandOverToPlainHttp() throws Exception {
    SSLContext tls = selfSigned();
    HttpsServer https = HttpsServer.create();
    https.setHttpsConfigurator(new HttpsConfigurator(tls));
    SSLSocketFactory usual = HttpsURLConnection.getDefaultSSLSocketFactory();
    startNode();
    try (FileServer secure = new FileServer(https)) {
      LocalResource file = secure.serve("/f", bytes("secret"));
      fails(file, "the node's JVM does not trust the server's certificate");

      HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
      assertThat(output(cat(file))).isEqualTo("secret");
      assertThat(output(cat(redirect(web, "/up", file.uri().toString())))).isEqualTo("secret");
      String plain = web.serve("/plain", bytes("x")).uri().toString();
      fails(redirect(secure, "/down", plain), "redirects it to a http: URI");
      fails(
          LocalResource.file(URI.create(file.uri().toString().replace("localhost", "127.0.0.1"))),
          "subject alternative names");
    } finally {
      HttpsURLConnection.setDefaultSSLSocketFactory(usual);
    }
  }

  @Test
  void archivesAndPatternsBecomeFoldersThatNothingIsPlacedIn() throws Exception {
    startNode();
    LocalResource jar = web.serve("/job.jar", UnpackerTest.zip("lib/a.jar", "classes/B", "other"));
    assertThat(output(with("cd f; find . -type f | sort", jar.unpacked())))
        .isEqualTo("./classes/B\n./lib/a.jar\n./other\n");
    assertThat(output(with("cd f; find . -type f | sort", jar.unpacked("(?:classes/|lib/).*"))))
        .isEqualTo("./classes/B\n./job.jar\n./lib/a.jar\n");
    LaunchContext nested =
        with("true", jar.unpacked()).toBuilder().secretFile("f/key", bytes("hush")).build();
    assertThat(end(start(nested)).diagnostics()).contains("\"f/key\"", "a file is in the way");
  }

  private static void limitFiles(Process process, String bytes) throws Exception {
    run("prlimit", "--pid", "" + process.pid(), "--fsize=" + bytes + ":");
  }

  /** Has, and trusts, a certificate for localhost. */
  private SSLContext selfSigned() throws Exception {
    Path file = folder.resolve("keys.p12");
    String password = "changeit";
    run(
        Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
        "-genkeypair",
        "-keyalg",
        "EC",
        "-dname",
        "CN=localhost",
        "-ext",
        "san=dns:localhost",
        "-storepass",
        password,
        "-keystore",
        file.toString());
    KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store, password.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return tls;
  }

  private static void run(String... command) throws Exception {
    assertThat(new ProcessBuilder(command).start().waitFor()).as(command[0]).isZero();
  }

  private LocalResource redirect(String path, String to) {
    return redirect(web, path, to);
  }

  private static LocalResource redirect(FileServer server, String path, String to) {
    return server.serve(
        path,
        call -> {
          call.getResponseHeaders().set("Location", to);
          call.sendResponseHeaders(302, -1);
        });
  }

  private void runAs(String user, int application, LaunchContext launch) {
    AttemptId attempt = new AttemptId(new ApplicationId(APP.clusterTimestamp(), application), 1);
    ContainerId id = ContainerId.of(attempt, 0, ++sequence);
    long expiry = System.currentTimeMillis() + 600_000;
    ContainerToken token =
        new ContainerToken(id, nodeId, user, 0, 0, List.of(512L, 1L), false, expiry);
    Container container =
        Container.builder(id, nodeId, node.capacity())
            .token(new TokenSigner(KEYS, 1).sign(token))
            .build();
    new NodeCaller(nodeId, KEYS.attemptCredential(1, attempt)).start(container, launch);
    assertThat(end(id)).isEqualTo(ContainerStatus.completed(id, 0, ""));
  }

  private void fails(LocalResource resource, String words) {
    ContainerStatus status = end(start(cat(resource)));
    assertThat(status.diagnostics()).startsWith("Cannot fetch ").contains(words);
    assertThat(status.exitStatus()).isEqualTo(ExitStatus.INVALID);
  }

  private List<String> cached() {
    return Stream.of("local one", "local2")
        .flatMap(disk -> FileTrees.names(folder.resolve(disk + "/filecache")).stream())
        .toList();
  }

  private static LocalResource shared(LocalResource resource) {
    return resource.withVisibility(Visibility.PUBLIC).withTimestamp(FileServer.MODIFIED);
  }

  private static LaunchContext cat(LocalResource resource) {
    return with("cat f", resource);
  }

  private static LaunchContext with(String script, LocalResource resource) {
    return shell(script).toBuilder().localResource("f", resource).build();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
