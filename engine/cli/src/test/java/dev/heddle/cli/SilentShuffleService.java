package dev.heddle.cli;

import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.service.ServiceContext;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.ByteBuffer;

/** Lets connections in, through the kernel's backlog, and never sends a byte. */
public final class SilentShuffleService implements AuxiliaryService {
  private ServerSocket server;

  @Override
  public String name() {
    return "silent";
  }

  @Override
  public byte[] start(ServiceContext context) throws IOException {
    server = new ServerSocket(0, 1000, context.bindAddress());
    return ByteBuffer.allocate(Integer.BYTES).putInt(server.getLocalPort()).array();
  }

  @Override
  public void stop() throws IOException {
    server.close();
  }
}
