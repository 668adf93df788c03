package dev.heddle.runtime;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** Collects a request's body, up to the limit, holding no thread while the client is slow. */
final class BodyReader implements Runnable {
  private final Request request;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final CompletableFuture<byte[]> body = new CompletableFuture<>();
  private long length;

  private BodyReader(Request request) {
    this.request = request;
  }

  static CompletableFuture<byte[]> read(Request request) {
    BodyReader reader = new BodyReader(request);
    reader.run();
    return reader.body;
  }

  @Override
  public void run() {
    while (!body.isDone()) {
      Content.Chunk chunk = request.read();
      if (chunk == null) {
        request.demand(this);
        return;
      }
      if (Content.Chunk.isFailure(chunk)) {
        body.completeExceptionally(
            new HeddleException(Kind.INVALID, "the request's body was cut short"));
        return;
      }
      byte[] part = new byte[chunk.remaining()];
      chunk.get(part, 0, part.length);
      boolean last = chunk.isLast();
      chunk.release();
      length += part.length;
      if (length <= HttpService.MAX_BODY_BYTES) {
        bytes.writeBytes(part);
        if (last) {
          body.complete(bytes.toByteArray());
        }
      } else if (last || length > 16L * HttpService.MAX_BODY_BYTES) {
        // The excess is read and dropped: a client that is cut off while writing never sees why.
        body.completeExceptionally(
            new HeddleException(
                Kind.TOO_LARGE,
                "the request is larger than the limit of "
                    + (HttpService.MAX_BODY_BYTES >> 20)
                    + " MiB"));
      }
    }
  }
}
