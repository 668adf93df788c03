package dev.heddle.nodemanager;

import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.StagedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** Reads the files that a client has left with the ResourceManager. */
final class StagedScheme implements Scheme {
  private final HttpCaller resourceManager;

  StagedScheme(HttpCaller resourceManager) {
    this.resourceManager = resourceManager;
  }

  @Override
  public Source open(Request request) throws IOException {
    StagedFile file = StagedFile.of(request.resource().uri());
    // The node's own credential opens every application's files.
    if (!file.application().equals(request.application())) {
      throw new IOException("it belongs to another application");
    }
    return new Source(new Pieces(file), LocalResource.UNKNOWN, LocalResource.UNKNOWN, 1);
  }

  private final class Pieces extends InputStream {
    private final StagedFile file;
    private ByteBuffer piece = ByteBuffer.allocate(0);
    private long fetched;

    Pieces(StagedFile file) {
      this.file = file;
    }

    @Override
    public int read() {
      return hasMore() ? piece.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      if (!hasMore()) {
        return -1;
      }
      int count = Math.min(length, piece.remaining());
      piece.get(buffer, offset, count);
      return count;
    }

    private boolean hasMore() {
      if (!piece.hasRemaining()) {
        piece = ByteBuffer.wrap(file.read(resourceManager, fetched));
        fetched += piece.remaining();
      }
      return piece.hasRemaining();
    }
  }
}
