package dev.heddle.hadoop.rm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.Config;
import dev.heddle.config.HadoopSettings;
import dev.heddle.protocol.NodeId;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostListTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "hosts | 127.0.0.2 127.0.0.3:8042",
        "hosts | \ufeff# for repair~127.0.0.2\t# disk~~  127.0.0.3:8042 ~",
        "hosts.xml | <hosts><host><name>127.0.0.2, 127.0.0.3:8042</name><timeout>9</timeout></host></hosts>"
      })
  void hostsAndSingleNodesAreReadAsPeopleWriteThem(String name, String text) throws IOException {
    HostList list = read(name, text.replace("~", "\r\n").getBytes(StandardCharsets.UTF_8));

    assertThat(Stream.of("127.0.0.2:1", "127.0.0.3:8042", "127.0.0.3:1", "127.0.0.4:8042"))
        .filteredOn(node -> list.has(NodeId.parse(node)))
        .containsExactly("127.0.0.2:1", "127.0.0.3:8042");
  }

  @Test
  void anAddressCoversANodeThatHasYetToRegisterByName() throws IOException {
    HostList list = read("hosts", "127.0.0.1".getBytes(StandardCharsets.UTF_8));

    String name = InetAddress.getAllByName("127.0.0.1")[0].getCanonicalHostName();
    assertThat(list.has(new NodeId(name, 8042))).isTrue();
  }

  @Test
  void aCommentAfterAByteOrderMarkListsNothing() throws IOException {
    assertThat(read("hosts", "\ufeff# none yet".getBytes(StandardCharsets.UTF_8)).isEmpty())
        .isTrue();
  }

  @Test
  void whatWouldMatchNoHostIsRefused() {
    for (byte[] content :
        List.of(
            "127.0.0.2".getBytes(StandardCharsets.UTF_16),
            "127.0.0.2,127.0.0.3".getBytes(StandardCharsets.UTF_8))) {
      assertThatThrownBy(() -> read("hosts", content)).hasMessageContaining("is not a host");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "<hosts>~<host>127.0.0.2</host></hosts> | line 2: list each host as",
        "<hosts>~<host name='127.0.0.2'/></hosts> | line 2: list each host as",
        "<hosts>~<host><name>127.0.0.2</name>~</hosts> | malformed in line 3: The",
        "~ | malformed in line 2: Premature"
      })
  void xmlThatWouldLeaveAHostOutIsRefusedWithItsLine(String text, String words) {
    assertThatThrownBy(
            () -> read("hosts.xml", text.replace('~', '\n').getBytes(StandardCharsets.UTF_8)))
        .hasMessageContaining(words);
  }

  private HostList read(String name, byte[] content) throws IOException {
    Path file = Files.write(folder.resolve(name), content);
    Config config =
        Config.defaults().with(Map.of(HadoopSettings.INCLUDED_HOSTS.key(), file.toString()));
    return HostList.read(config, HadoopSettings.INCLUDED_HOSTS, Set.of());
  }
}
