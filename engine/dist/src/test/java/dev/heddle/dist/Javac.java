package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/** Compiles one file against the tests' own class path. */
final class Javac {
  private Javac() {}

  /** Returns a new folder with the classes. */
  static Path compile(Path parent, String name, String source) throws IOException {
    Path folder = Files.createTempDirectory(parent, name);
    Path file = Files.writeString(folder.resolve(name + ".java"), source);
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    String classPath = System.getProperty("java.class.path");
    int status =
        ToolProvider.findFirst("javac")
            .orElseThrow()
            .run(out, out, "-proc:none", "-cp", classPath, "-d", "" + folder, "" + file);
    assertThat(status).as("%s", text).isZero();
    return folder;
  }
}
