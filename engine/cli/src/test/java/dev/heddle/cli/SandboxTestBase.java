package dev.heddle.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a sandbox, and fails the test if anything is left in it. */
abstract class SandboxTestBase {
  Sandbox box;

  @BeforeEach
  final void open(@TempDir Path folder) throws IOException {
    box = new Sandbox(folder);
  }

  @AfterEach
  final void nothingIsLeft() {
    try {
      box.assertNothingIsLeft();
    } finally {
      box.close();
    }
  }
}
