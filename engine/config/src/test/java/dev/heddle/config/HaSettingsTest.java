package dev.heddle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

class HaSettingsTest {
  private static final String PREFIX = "yarn.resourcemanager.";

  private final Config config =
      Config.defaults()
          .with(
              Map.of(
                  PREFIX + "ha.enabled", "true",
                  PREFIX + "ha.rm-ids", "rm3, rm1 ,rm2,",
                  PREFIX + "hostname.rm1", "one",
                  PREFIX + "hostname.rm2", "two",
                  PREFIX + "webapp.address.rm2", "0.0.0.0:9",
                  PREFIX + "webapp.address.rm3", "three:9",
                  PREFIX + "hostname.rm4", "four"));

  @Test
  void eachMemberHasItsOwnHostAndTheUsualPorts() {
    assertThat(HaSettings.httpAddresses(config)).isEqualTo("one:8088,0.0.0.0:9,three:9");
    assertThat(HaSettings.addresses(config, ClusterSettings.RM_AERON_ADDRESS))
        .hasToString("[one:8031, two:8031, three:8031]");
    Config second = HaSettings.asMember(config, "rm2");
    assertThat(second.get(ClusterSettings.RM_HOSTNAME)).isEqualTo("two");
    assertThat(second.get(HaSettings.STORE_ADDRESS)).hasToString("two:8035");
  }

  @Test
  void theKeysOfMembersThatDoNotExistAreIgnored() {
    assertThat(config.ignoredKeys()).containsExactly(PREFIX + "hostname.rm4");
    Config single = config.with(Map.of(PREFIX + "ha.enabled", "false"));
    assertThat(single.ignoredKeys()).contains(PREFIX + "hostname.rm1");
    assertThat(HaSettings.httpAddresses(single)).isEqualTo("127.0.0.1:8088");
  }

  @Test
  void mistakesNameTheirKey() {
    Map.of(
            Map.of(PREFIX + "ha.rm-ids", ""), "such as rm1,rm2,rm3",
            Map.of(PREFIX + "ha.rm-ids", "rm1,rm1,rm2"), "different ids",
            Map.of(PREFIX + "ha.rm-ids", "rm1,../x,rm2"), "letters, digits",
            Map.of(PREFIX + "hostname.rm1", ""), "so set " + PREFIX + "hostname.rm1",
            Map.of(PREFIX + "webapp.address.rm3", "three:x"), "webapp.address.rm3")
        .forEach(
            (mistake, words) ->
                assertThatThrownBy(config.with(mistake)::check).hasMessageContaining(words));
    assertThat(Contradictions.in(config.with(Map.of(PREFIX + "ha.rm-ids", "rm1,rm2"))))
        .anyMatch(line -> line.contains("it takes three ResourceManagers"));
  }
}
