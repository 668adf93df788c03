package dev.heddle.shuffle.serve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserFolderTest {
  @Test
  void aFolderThatARootNodeLendsServesTheSubmittersFilesAndNotRoots(@TempDir Path top)
      throws IOException {
    assumeTrue(System.getProperty("user.name").equals("root"), "only root can give a file away");
    Path lent = Files.setAttribute(Files.createDirectory(top.resolve("app")), "unix:mode", 01770);
    Files.writeString(lent.resolve("roots"), "secret");
    Files.setOwner(
        Files.writeString(lent.resolve("output"), "map"),
        top.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    UserFolder folder = UserFolder.of(lent, "nobody");

    try (FileChannel output = folder.open("output")) {
      assertThat(output.size()).isEqualTo(3);
    }
    assertThatThrownBy(() -> folder.open("roots")).hasMessageContaining("another user");
  }
}
