package dev.heddle.cli;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** One browser and one cluster with a secret, for all of a class's tests. */
abstract class BrowserTestBase {
  static Browser browser;
  static GuardedCluster cluster;
  static String origin;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    browser = new Browser(folder.resolve("profile"));
    cluster = new GuardedCluster(folder, "yarn.admin.acl=boss");
    origin = "http://" + cluster.manager.httpAddress();
  }

  @AfterAll
  static void stop() {
    if (cluster != null) {
      cluster.close();
    }
    if (browser != null) {
      browser.close();
    }
    cluster = null;
    browser = null;
  }

  static void signIn(String user) {
    browser.driver.get(origin + "/sign-in?token=" + cluster.token(user));
    browser.shows(".user", user);
  }

  static void open(String path) {
    browser.driver.get(origin + path);
  }
}
