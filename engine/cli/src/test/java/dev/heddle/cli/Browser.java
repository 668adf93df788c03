package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.remote.RemoteWebDriver;

/** The machine's own Chromium, headless, which can reach nothing but loopback. */
final class Browser implements AutoCloseable {
  /** Loopback, by a name that the browser takes for another machine's. */
  static final String FAR_HOST = "rm.test";

  final RemoteWebDriver driver;
  private final ChromeDriverService service;

  /** Skips the test if there is no Chromium. */
  Browser(Path profile) throws IOException {
    Optional<Path> chromium = onPath("chromium").or(() -> onPath("google-chrome"));
    Optional<Path> chromedriver = onPath("chromedriver");
    assumeTrue(
        chromium.isPresent() && chromedriver.isPresent(),
        "chromium and chromedriver are not both on the PATH");
    ChromeOptions options = new ChromeOptions().setBinary(chromium.get().toFile());
    options.addArguments(
        "--headless",
        "--window-size=1400,1000",
        "--user-data-dir=" + profile,
        "--host-resolver-rules=MAP " + FAR_HOST + " 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-proxy-server",
        "--no-first-run",
        "--disable-gpu",
        "--disable-quic",
        "--disable-sync",
        "--disable-component-update",
        "--disable-background-networking");
    if (System.getProperty("user.name").equals("root")) {
      // It will not start as root with its sandbox.
      options.addArguments("--no-sandbox");
    }
    service =
        new ChromeDriverService.Builder()
            .usingDriverExecutable(chromedriver.get().toFile())
            .withLogOutput(OutputStream.nullOutputStream())
            .withTimeout(Duration.ofSeconds(90))
            .build();
    service.start();
    try {
      // Not a ChromeDriver, which may go looking for a browser to download.
      driver = new RemoteWebDriver(service.getUrl(), options, false);
    } catch (RuntimeException e) {
      service.stop();
      throw e;
    }
  }

  static ConditionFactory soon() {
    return await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(WebDriverException.class);
  }

  /** The text of each element that matches. */
  List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(it => it.textContent)";
    return ((List<?>) driver.executeScript(script, selector))
        .stream().map(String::valueOf).toList();
  }

  /** Waits until the elements that match have all these words between them. */
  void shows(String selector, String... words) {
    soon()
        .untilAsserted(
            () -> assertThat(String.join("\n", texts(selector))).as(selector).contains(words));
  }

  void lacks(String selector) {
    soon().untilAsserted(() -> assertThat(texts(selector)).as(selector).isEmpty());
  }

  void isAt(String end) {
    soon().untilAsserted(() -> assertThat(driver.getCurrentUrl()).endsWith(end));
  }

  void click(String selector) {
    soon().untilAsserted(() -> driver.findElement(By.cssSelector(selector)).click());
  }

  /** Types at whatever has the focus. */
  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  @Override
  public void close() {
    try {
      driver.quit();
    } finally {
      service.stop();
    }
  }

  private static Optional<Path> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }
}
