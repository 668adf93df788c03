package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.GuardedCluster.Running;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The console in a real browser, on real daemons. */
class WebConsoleTest extends BrowserTestBase {
  private static final String HOSTILE =
      "</span></pre></title><img src=x onerror=\"window.harmed=1\"><script>window.harmed=1</script>";

  @Test
  void anApplicationIsWatchedDiagnosedAndKilled(@TempDir Path folder) throws Exception {
    signIn("ada");
    browser.isAt("/ui/");
    browser.shows(".tile", "of 16 GB");
    browser.click("a[href='/ui/apps']");

    Running app = cluster.run("ada", it -> it.name("nightly report"));
    browser.shows("tr:has(a[href$='" + app.id() + "'])", "nightly report", "Running");
    browser.click("a[href$='" + app.id() + "']");
    browser.shows("main", "No containers yet");

    Path go = folder.resolve("go");
    app.start("echo first; until [ -e '" + go + "' ]; do sleep 0.1; done; echo second; sleep 600");
    browser.shows("#log", "first");
    assertThat(browser.texts("#log")).containsExactly("first\n");
    Files.createFile(go);
    browser.shows("#log", "first\nsecond\n");

    Container failed = app.start("echo no such table >&2; exit 3");
    browser.click("a[href$='show=failed']");
    browser.shows(".card-head", "1 of 2 containers");
    browser.click(".lanes a.bad");
    browser.shows(".logs", failed.id().toString(), "Exit status 3", "Failed");
    browser.click(".files a[href$=stderr]");
    browser.shows("#log", "no such table");
    browser.driver.navigate().refresh();
    browser.shows("#log", "no such table");
    browser.click("[aria-label='Containers to show'] a");

    app.master().requestMore(ResourceRequest.of(Resource.of(8192, 1), 3).withPriority(2));
    app.master().allocate(Duration.ZERO);
    browser.shows(".containers", "01_000003");
    browser.shows("#why", "Why it waits", cluster.as("ada").why(app.id()));

    browser.click("#kill");
    browser.press(Keys.ESCAPE);
    browser.lacks("dialog[open]");
    assertThat(cluster.as("ada").report(app.id()).state()).isEqualTo(ApplicationState.RUNNING);
    browser.click("#kill");
    browser.driver.findElement(By.cssSelector("dialog input")).sendKeys("wrong input", Keys.ENTER);
    browser.shows("h1", "Killed");
    browser.lacks("#kill, #why");
    ApplicationReport report = cluster.as("ada").report(app.id());
    assertThat(report.state()).isEqualTo(ApplicationState.KILLED);
    assertThat(report.diagnostics()).contains("wrong input");
    browser.click(".containers a");
    browser.shows("#log", "first\nsecond\n");
  }

  @Test
  void namesDiagnosticsAndLogsStayText() throws Exception {
    ApplicationId id =
        cluster.submit("cy", it -> it.name(HOSTILE).applicationType(HOSTILE).tags(Set.of(HOSTILE)));
    try (MasterClient master = MasterClient.unmanaged(cluster.as("cy"), id)) {
      master.register("host", 0, "javascript://%0Awindow.harmed=1");
      Container container = new Running(id, master).obtain();
      String script = "printf '%s\\n\\033[31mred\\033[0m \\033]0;title\\n' \"$0\"; sleep 600";
      master.nodes().start(container, LaunchContext.of("sh", "-c", script, HOSTILE));

      signIn("cy");
      browser.shows("tbody", HOSTILE);
      assertInert();
      browser.press("g", "a");
      browser.shows("tbody", HOSTILE);
      browser.press("/", HOSTILE.substring(0, 40));
      Browser.soon().until(() -> browser.driver.getCurrentUrl().contains("?q=%3C%2Fspan"));
      browser.click("tbody a");
      browser.shows("h1", HOSTILE);
      browser.shows("#log", HOSTILE + "\nred \u241b]0;title\n");
      assertThat(browser.texts("#tracking")).isEmpty();
      browser.click("#kill");
      browser.shows("dialog", HOSTILE);
      assertInert();
      browser.press(Keys.ESCAPE);
      browser.click(".logs a[href^='/ui/nodes/']");
      browser.shows("tbody", HOSTILE);
      assertInert();

      browser.driver.navigate().back();
      master.finish(FinalStatus.FAILED, HOSTILE);
      browser.shows("#diagnostics", HOSTILE);
      assertInert();
      open("/ui/apps/%3Cimg%20src=x%20onerror=window.harmed=1%3E");
      browser.shows("main", "<img src=x onerror=window.harmed=1>", "is not an application");
      assertInert();
    }
  }

  @Test
  void everythingCanBeDoneByKeyboard() {
    List<ApplicationId> ids =
        IntStream.rangeClosed(1, 52)
            .mapToObj(i -> cluster.submit("moe", it -> it.name("batch " + i + ".")))
            .toList();
    signIn("moe");
    browser.press("g", "a");
    browser.shows(".pager", "52 applications", "Page 1 of 2");
    browser.press("]");
    browser.shows(".pager", "Page 2 of 2");
    assertThat(browser.texts("tbody .named .clip")).containsExactly("batch 2.", "batch 1.");

    browser.press("/", "BATCH 17.");
    browser.shows(".pager", "1 application");
    browser.press(Keys.ENTER, Keys.ENTER);
    browser.isAt("/ui/apps/" + ids.get(16));
    browser.shows("#why", "has yet to register");
    browser.press(Keys.TAB, Keys.ENTER);
    browser.shows("dialog[open] :focus", "Cancel");
    browser.press(Keys.TAB, Keys.ENTER);
    browser.shows("h1", "Killed");

    browser.driver.navigate().back();
    browser.shows("tbody", "batch 17.", "Killed");
    browser.press("g", "q");
    browser.shows("main", "default", "Guaranteed", "Used", "Pending", "Maximum");
    browser.press("g", "n");
    browser.shows("main", "1 node in 1 rack");
    for (int i = 0; i < 20 && browser.texts("#map:focus").isEmpty(); i++) {
      browser.press(Keys.TAB);
    }
    browser.shows(".tip", cluster.node.id().toString(), "of 16 GB");
    browser.press(Keys.ENTER);
    browser.isAt("/ui/nodes/" + cluster.node.id());

    String colour = "return getComputedStyle(document.documentElement).backgroundColor";
    Object before = browser.driver.executeScript(colour);
    browser.press("t");
    browser.driver.navigate().refresh();
    assertThat(browser.driver.executeScript(colour)).isNotEqualTo(before);
    browser.press("?");
    browser.shows("dialog[open]", "Light or dark");
  }

  @Test
  void addressesLeadToWhatTheirVisitorMaySee() throws Exception {
    Running app = cluster.run("ada", it -> it.name("payroll").viewAcl("vic"));
    app.start("sleep 600");

    signIn("vic");
    open("/cluster/app/" + app.id());
    browser.isAt("/ui/apps/" + app.id());
    browser.shows("h1", "payroll");
    assertThat(browser.texts("#kill")).isEmpty();
    open("/ui/apps?status=killed&q=payroll");
    browser.shows("main", "No application matches", "Running1");

    signIn("bob");
    browser.shows("main", "No applications to show yet");
    open("/ui/apps/" + app.id());
    browser.shows("main", "You may not see this");
    open("/ui/nodes/" + cluster.node.id());
    browser.shows("main", "You may view none of its containers");
    assertThat(browser.texts("#drain")).isEmpty();
    open("/ui/nowhere");
    browser.shows("main", "There is no such page");

    signIn("boss");
    open("/ui/nodes/" + cluster.node.id());
    browser.shows("tbody", "payroll");
    browser.click("#drain");
    browser.click("dialog [type=submit]");
    browser.shows("h1", "Draining");
    browser.click("#drain");
    browser.click("dialog [type=submit]");
    browser.shows("h1", "Running");
    assertThat(cluster.as("boss").nodes()).allMatch(node -> node.state() == NodeState.RUNNING);
    cluster.as("ada").kill(app.id());

    browser.click("#sign-out");
    browser.shows("main", "Sign in to see this cluster", "heddle token --link");
    open("/");
    browser.isAt("/ui/");
    browser.shows("main", "Sign in to see this cluster");
  }

  private static void assertInert() {
    assertThat(browser.driver.executeScript("return window.harmed ?? null")).isNull();
    assertThat(browser.texts("img[src=x], body script")).isEmpty();
  }
}
