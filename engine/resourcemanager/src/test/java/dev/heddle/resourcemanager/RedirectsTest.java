package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RedirectsTest {
  private static boolean isSafe(String location) {
    return Redirects.isSafe(location, "http://127.0.0.1", "/proxy/a1");
  }

  @Test
  void aPageMayLeadToItsOwnPagesAndToOtherServers() {
    assertThat(
            List.of(
                "/proxy/a1",
                "/proxy/a1/jobs/?up=../..",
                "http://127.0.0.1:80/proxy/a1/x",
                "http://127.0.0.1:19888/jobhistory",
                "https://history.example/job",
                "http://127.0.0.2/"))
        .allMatch(RedirectsTest::isSafe);
  }

  @Test
  void itMayNotLeadToThisServersOtherRoutesHoweverTheyAreSpelt() {
    assertThat(
            List.of(
                "/ws/v1",
                "ws/v1",
                "/proxy/a12/",
                "/proxy/a1/../../ws",
                "/proxy/a1/%2E%2e/a2/",
                "/proxy/a1/.\t./a2",
                "/proxy/a1/..\\a2",
                "//127.0.0.1/ws",
                "http:/ws",
                "HTTP://127.0.0.1/ws",
                "http://127.0.0.1:080/ws",
                "http://127.1/ws",
                "http://0x7f.0.0.1/ws",
                "http://2130706433/ws",
                "http://127.0.0.1./ws",
                "http://127.000.0.1/ws",
                "http://x@127.0.0.1/ws",
                "http://%3127.0.0.1/ws"))
        .noneMatch(RedirectsTest::isSafe);
  }
}
