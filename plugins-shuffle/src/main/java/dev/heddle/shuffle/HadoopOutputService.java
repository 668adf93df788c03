package dev.heddle.shuffle;

import dev.heddle.shuffle.serve.Layout;
import java.nio.ByteBuffer;

/**
 * Serves the output of Hadoop's maps on Heddle's NodeManager, with none of Hadoop's classes. It has
 * the name of Hadoop's own service, the only one to which a job's master gives the secret.
 */
public final class HadoopOutputService extends NodeService {
  public static final String NAME = "mapreduce_shuffle";
  public static final String PORT = "mapreduce.shuffle.port";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  Layout layout() {
    return Layout.HADOOP;
  }

  @Override
  String portKey() {
    return PORT;
  }

  /** The data is a token: its identifier and then its password, each after its length. */
  @Override
  byte[] secret(byte[] serviceData) {
    ByteBuffer token = ByteBuffer.wrap(serviceData);
    field(token);
    return field(token);
  }

  private static byte[] field(ByteBuffer token) {
    long length = token.hasRemaining() ? token.get() : -1;
    // Hadoop's variable-length numbers: -113 to -116 announce one to four bytes.
    long bytes = -112 - length;
    if (bytes >= 1 && bytes <= Math.min(Integer.BYTES, token.remaining())) {
      length = 0;
      for (int i = 0; i < bytes; i++) {
        length = (length << Byte.SIZE) | Byte.toUnsignedInt(token.get());
      }
    }
    if (length < 0 || length > token.remaining()) {
      throw new IllegalArgumentException("the service data of " + NAME + " must be a job's token");
    }
    byte[] field = new byte[(int) length];
    token.get(field);
    return field;
  }
}
