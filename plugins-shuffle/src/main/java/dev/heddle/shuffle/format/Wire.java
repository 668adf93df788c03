package dev.heddle.shuffle.format;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.util.HexFormat;

/**
 * The protocol between a consumer and a service. Numbers are big-endian. A name is a byte for its
 * length and then ASCII; a reason has two bytes and then UTF-8. Any status but {@link #OK} is
 * followed by a reason, in place of what is shown.
 *
 * <pre>
 * consumer: GREETING, byte version, byte features (0), application's name, nonce
 * service:  int MAGIC, status, nonce
 * consumer: its proof
 * service:  status, its proof
 * then any number of times, the first without waiting for the service's proof:
 * consumer: int length of the rest, int partition, the names of outputs
 * service:  for each name: status, a {@link Segment}, its stored bytes
 * </pre>
 */
public final class Wire {
  /** Its blank line makes an HTTP server answer at once, rather than wait for more. */
  public static final String GREETING = "HEDDLE-SHUFFLE\r\n\r\n";

  public static final int MAGIC = 0x48534846; // HSHF
  public static final byte VERSION = 1;

  public static final byte OK = 0;
  public static final byte BUSY = 1;
  public static final byte DENIED = 2;
  public static final byte INCOMPATIBLE = 3;
  public static final byte MISSING = 4;

  public static final int NONCE_BYTES = 16;
  public static final int PROOF_BYTES = 32;
  public static final int MAX_NAME_BYTES = 100;
  public static final int MAX_REASON_BYTES = 1024;
  public static final int MAX_BATCH = 256;
  public static final int MAX_REQUEST_BYTES = Integer.BYTES + MAX_BATCH * (1 + MAX_NAME_BYTES);

  private Wire() {}

  /** Whether it is safe as part of a file's name. */
  public static boolean isName(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (!((c >= '0' && c <= '9')
          || (c >= 'a' && c <= 'z')
          || (c >= 'A' && c <= 'Z')
          || c == '_')) {
        return false;
      }
    }
    return !text.isEmpty() && text.length() <= MAX_NAME_BYTES;
  }

  /** A service's metadata, in the form that Hadoop's MapReduce also expects. */
  public static byte[] metadata(int port) {
    return ByteBuffer.allocate(Integer.BYTES).putInt(port).array();
  }

  /** That of a service that speaks TLS, with its certificate's {@link #fingerprint}. */
  public static byte[] metadata(int port, byte[] fingerprint) {
    return ByteBuffer.allocate(Integer.BYTES + fingerprint.length)
        .putInt(port)
        .put(fingerprint)
        .array();
  }

  /** The fingerprint in the metadata, in hexadecimal; empty if the service is plain. */
  public static String pin(byte[] metadata) {
    return HexFormat.of()
        .formatHex(metadata, Math.min(Integer.BYTES, metadata.length), metadata.length);
  }

  public static byte[] fingerprint(Certificate certificate) throws CertificateException {
    try {
      return MessageDigest.getInstance("SHA-256").digest(certificate.getEncoded());
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }

  /** Returns 0 if the metadata holds no port. */
  public static int port(byte[] metadata) {
    int port = metadata.length < Integer.BYTES ? 0 : ByteBuffer.wrap(metadata).getInt();
    return port < 0 || port > 65_535 ? 0 : port;
  }
}
