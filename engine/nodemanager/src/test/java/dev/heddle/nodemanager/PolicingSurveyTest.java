package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.ContainerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PolicingSurveyTest {
  @TempDir Path mount;

  @Test
  void goesByTheControllersAndTheSettingAndChangesNothing() throws IOException {
    Files.createFile(mount.resolve(Cgroup.PROCESSES));
    Files.writeString(mount.resolve("cgroup.controllers"), "cpu memory\n");
    assertThat(survey("auto").asAsked()).isTrue();
    assertThat(survey("auto").text()).startsWith("cgroup v2 can limit");
    assertThat(survey("off").text()).startsWith("cgroups are switched off");
    assertThatThrownBy(() -> survey("v1")).isInstanceOf(ConfigException.class);

    Files.writeString(mount.resolve("cgroup.controllers"), "pids\n");
    assertThat(survey("auto").asAsked()).isFalse();
    assertThat(survey("v2").text()).contains("no memory controller");
    assertThat(mount.toFile().list()).hasSize(2);
  }

  private PolicingSurvey survey(String wanted) {
    return PolicingSurvey.of(
        Config.load(null, Map.of(ContainerSettings.CGROUPS.key(), wanted)),
        new OwnCgroups(
            List.of("0::/"), List.of("30 23 0:26 / " + mount + " rw - cgroup2 cgroup2 rw")));
  }
}
