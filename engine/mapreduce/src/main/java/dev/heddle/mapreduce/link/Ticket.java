package dev.heddle.mapreduce.link;

import dev.heddle.mapreduce.job.Wire;
import java.io.IOException;

/**
 * Tells a worker where its master listens, and proves to the master which worker it is. Its version
 * stands for that of the messages, so an older worker refuses before it connects.
 *
 * @param token random, of {@link #TOKEN_LENGTH} characters of ASCII
 */
public record Ticket(String host, int port, String token) {
  /** Its name in a container's working folder. */
  public static final String FILE = ".heddle-ticket";

  public static final int TOKEN_LENGTH = 32;

  public byte[] encode() {
    return Wire.encode(
        this,
        (out, ticket) -> {
          Wire.writeText(out, ticket.host);
          out.writeInt(ticket.port);
          Wire.writeText(out, ticket.token);
        });
  }

  public static Ticket decode(byte[] bytes) throws IOException {
    return Wire.decode(bytes, in -> new Ticket(Wire.readText(in), in.readInt(), Wire.readText(in)));
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
