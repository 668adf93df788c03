package dev.heddle.protocol.internal;

import dev.heddle.protocol.ApplicationId;
import java.net.URI;

/**
 * A file that the ResourceManager keeps for an application's nodes until the application ends. Its
 * URI is {@code staged:/APPLICATION/KEY/NAME}.
 *
 * @param key chosen by whoever uploads it, and unique within the application
 */
public record StagedFile(ApplicationId application, String key) {
  public static final String SCHEME = "staged";

  /** How much of it one call carries. */
  public static final int PIECE_BYTES = 4 << 20;

  public StagedFile {
    if (!key.matches("[A-Za-z0-9-]{1,64}")) {
      throw new IllegalArgumentException(
          "a staged file's key is 1 to 64 letters, digits and hyphens");
    }
  }

  public static StagedFile of(URI uri) {
    String[] parts = String.valueOf(uri.getPath()).split("/", -1);
    if (parts.length != 4) {
      throw new IllegalArgumentException("it is not of the form staged:/APPLICATION/KEY/NAME");
    }
    return new StagedFile(ApplicationId.parse(parts[1]), parts[2]);
  }

  public URI uri(String name) {
    return URI.create(SCHEME + ":/" + application + "/" + key + "/" + HttpCaller.escape(name));
  }

  /** Sends the next piece of a file of that size. */
  public void write(HttpCaller resourceManager, long size, long offset, byte[] piece) {
    resourceManager.putBytes(route(offset) + "&size=" + size, piece);
  }

  /** The piece at that offset; empty at the end. */
  public byte[] read(HttpCaller resourceManager, long offset) {
    return resourceManager.getBytes(route(offset));
  }

  private String route(long offset) {
    return "/ws/v1/cluster/apps/" + application + "/files/" + key + "?offset=" + offset;
  }
}
