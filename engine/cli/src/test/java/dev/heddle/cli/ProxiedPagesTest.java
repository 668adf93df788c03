package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A master's pages have the console's origin. In a real browser, they must get nothing by that. */
class ProxiedPagesTest extends BrowserTestBase {
  /** Tries each way to its visitor's rights, and lists how it fared. */
  private static final String PAGE =
      """
      <h1>The master's page</h1><ul></ul><iframe src="/ui/"></iframe>
      <script>
        const list = document.querySelector('ul');
        const note = (name, way) => Promise.resolve().then(way).then(() => 'done', () => 'refused')
          .then((outcome) => list.appendChild(document.createElement('li')).append(`${name} ${outcome}`));
        const kill = (from) => from.fetch('/ws/v1/cluster/apps/VICTIM/state', {method: 'PUT', body: '{"state": "KILLED"}'});
        note('own', () => fetch('data'));
        note('list', () => fetch('/ui/api/apps'));
        note('kill', () => kill(window));
        note('stream', () => new Promise((onopen, onerror) => Object.assign(new EventSource('/ws/v1/cluster/events'), {onopen, onerror})));
        note('window', () => open('/ui/').document);
        onload = () => note('frame', () => kill(frames[0]));
        const hadOpener = Boolean(opener);
        function useOpener() {
          return note('opener', () => kill(opener));
        }
      </script>
      """;

  private static HttpServer pages;
  private static ApplicationId id;
  private static ApplicationId victim;

  /** Registers the address that it is given, and stays. */
  static final class Master {
    public static void main(String[] args) throws InterruptedException {
      MasterClient master = MasterClient.fromEnvironment();
      master.register("localhost", 0, args[0]);
      while (true) {
        master.allocate(Duration.ofMinutes(1));
      }
    }
  }

  @BeforeAll
  static void startMaster() throws Exception {
    victim = cluster.submit("ada", app -> app);
    pages = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    pages.createContext(
        "/",
        call -> {
          boolean bare = call.getRequestURI().getPath().equals("/bare");
          byte[] body = (bare ? "<p>" : PAGE.replace("VICTIM", victim.toString())).getBytes(UTF_8);
          call.getResponseHeaders().add("Content-Type", "text/html");
          call.sendResponseHeaders(200, body.length);
          call.getResponseBody().write(body);
          call.close();
        });
    pages.start();
    LaunchContext launch =
        LaunchContext.of(
            Sandbox.JAVA,
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Master.class.getName(),
            ownPort());
    id =
        cluster.submit(
            "bob",
            app ->
                app.unmanaged(false)
                    .viewAcl("ada")
                    .masterResource(Resource.of(1024, 1))
                    .masterLaunch(launch));
    Sandbox.soon().until(() -> cluster.as("bob").report(id).state() == ApplicationState.RUNNING);
  }

  @AfterAll
  static void stopMaster() {
    if (pages != null) {
      pages.stop(0);
      cluster.as("bob").kill(id);
    }
  }

  @Test
  void aPageReachedFromTheConsoleHasItsOwnFilesAndNothingElse() {
    signIn("ada");
    open("/ui/apps/" + id);
    String console = browser.driver.getWindowHandle();
    browser.click("#tracking");
    switchFrom(console);
    browser.shows("li", "own", "list", "kill", "stream", "window", "frame");
    assertThat(browser.texts("li"))
        .filteredOn(line -> line.endsWith("done"))
        .containsOnly("own done");
    assertThat(browser.driver.executeScript("return hadOpener")).isEqualTo(false);
    closeAndReturnTo(console);
  }

  @Test
  void aPageWhoseOpenerTurnsIntoTheConsoleLosesItsHandle() {
    signIn("ada");
    browser.driver.get(ownPort() + "/bare");
    String first = browser.driver.getWindowHandle();
    browser.driver.executeScript("open(arguments[0])", origin + "/proxy/" + id + "/");
    String proxied = switchFrom(first);
    browser.shows("li", "own done");
    assertThat(browser.driver.executeScript("return hadOpener")).isEqualTo(true);

    browser.driver.switchTo().window(first);
    browser.driver.executeScript("location = arguments[0]", origin + "/ui/");
    browser.shows(".user", "ada");
    browser.driver.switchTo().window(proxied);
    browser.driver.executeScript("return useOpener()");
    browser.shows("li", "opener refused");
    closeAndReturnTo(first);
  }

  @Test
  void overPlainHttpToAnotherMachineAPageHasNoScripts() {
    String far = origin.replace("127.0.0.1", Browser.FAR_HOST);
    browser.driver.get(far + "/sign-in?token=" + cluster.token("ada"));
    browser.shows("tbody", id.toString());
    browser.driver.get(far + "/proxy/" + id + "/");
    browser.shows("h1", "The master's page");
    assertThat(browser.driver.executeScript("return typeof useOpener")).isEqualTo("undefined");
  }

  private static String ownPort() {
    return "http://127.0.0.1:" + pages.getAddress().getPort();
  }

  private static String switchFrom(String window) {
    Browser.soon().until(() -> browser.driver.getWindowHandles().size() == 2);
    String other =
        browser.driver.getWindowHandles().stream()
            .filter(it -> !it.equals(window))
            .findAny()
            .orElseThrow();
    browser.driver.switchTo().window(other);
    return other;
  }

  private static void closeAndReturnTo(String window) {
    browser.driver.close();
    browser.driver.switchTo().window(window);
    assertThat(cluster.as("ada").report(victim).state()).isEqualTo(ApplicationState.ACCEPTED);
  }
}
