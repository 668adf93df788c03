package dev.heddle.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.policy.Policy;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/** Builds the example plugins against the SPI alone. */
public final class Examples {
  private Examples() {}

  /** Makes the folder, and in it the jar, which it returns. */
  public static Path build(String example, Path folder) throws IOException, URISyntaxException {
    Path sources = Path.of(System.getProperty("heddle.root"), "examples", example, "src/main");
    Path spi = Path.of(Policy.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    String classes = Files.createDirectories(folder).resolve("classes").toString();
    List<String> compile = new ArrayList<>(List.of("-cp", spi.toString(), "-d", classes));
    try (Stream<Path> files = Files.walk(sources)) {
      files.map(Path::toString).filter(name -> name.endsWith(".java")).forEach(compile::add);
    }
    run("javac", compile.toArray(String[]::new));
    Path jar = folder.resolve(example + ".jar");
    run("jar", "cf", jar.toString(), "-C", classes, ".", "-C", sources + "/resources", ".");
    return jar;
  }

  private static void run(String tool, String... arguments) {
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, arguments))
        .as(tool)
        .isZero();
  }
}
