package dev.heddle.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Generates the tables of the reference page, below its marker, from the declarations. */
class ReferencePageTest {
  private static final Path PAGE =
      Path.of(System.getProperty("heddle.root"), "docs", "configuration.md");
  private static final String MARKER =
      "<!-- The rest is generated from the declarations in engine/config. -->\n";
  private static final String REFRESH =
      "mvn -q -Dquick -pl engine/config -am test -Dtest=ReferencePageTest -Dsurefire.failIfNoSpecifiedTests=false -Dheddle.refresh";

  @Test
  void thePageMatchesTheDeclarations() throws IOException {
    String page = Files.readString(PAGE);
    assertThat(page).contains(MARKER);
    String expected = page.substring(0, page.indexOf(MARKER)) + MARKER + tables();
    if (System.getProperty("heddle.refresh") != null) {
      Files.writeString(PAGE, expected);
    }
    assertThat(Files.readString(PAGE))
        .withFailMessage("docs/configuration.md is stale. Refresh it with:%n%s", REFRESH)
        .isEqualTo(expected);
  }

  @Test
  void eachKeyIsDeclaredOnceWithASentenceAndAValidDefault() {
    assertThat(SettingGroup.allSettings()).extracting(Setting::key).doesNotHaveDuplicates();
    for (Setting<?> setting : SettingGroup.allSettings()) {
      assertThat(setting.description).as(setting.key()).endsWith(".");
      assertThat(Config.defaults().get(setting)).as(setting.key()).isNotNull();
    }
  }

  private static String tables() {
    StringBuilder text = new StringBuilder();
    for (SettingGroup group : SettingGroup.all()) {
      text.append(
          "\n## " + group.title + "\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n");
      for (Setting<?> setting : group.settings) {
        String fallback = setting.defaultValue.isEmpty() ? "" : "`" + setting.defaultValue + "`";
        text.append(
            row("`" + setting.key() + "`", setting.type.name(), fallback, setting.description));
      }
    }
    text.append("\n## Deprecated keys\n\n| Old key | Read as |\n|---|---|\n");
    for (Map.Entry<String, String> key : new TreeMap<>(PropertyTable.DEPRECATED).entrySet()) {
      text.append(row("`" + key.getKey() + "`", "`" + key.getValue() + "`"));
    }
    return text.toString();
  }

  private static String row(String... cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }
}
