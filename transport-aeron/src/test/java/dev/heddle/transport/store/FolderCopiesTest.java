package dev.heddle.transport.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderCopiesTest {
  @Test
  void thePortIsFreeAsSoonAsItIsClosed(@TempDir Path folder) throws IOException {
    List<InetSocketAddress> addresses = TestMember.freeAddresses();
    StoreOptions options =
        new StoreOptions(folder, () -> List.of(TestMember.KEY)).replicated(addresses, 0);
    for (int round = 0; round < 300; round++) {
      try (FolderCopies copies = new FolderCopies(options, () -> {});
          Socket caller = new Socket()) {
        caller.connect(addresses.get(0));
        assertThat(caller.getInputStream().read()).isPositive();
        assertThat(copies.nextRequest()).isNull();
      }
    }
  }
}
