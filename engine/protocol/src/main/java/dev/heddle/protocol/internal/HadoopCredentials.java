package dev.heddle.protocol.internal;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Writes version 0 of Hadoop's token storage format, for launches that arrive as JSON. */
final class HadoopCredentials {
  /** Hadoop's variable-length integers take one byte up to this. */
  private static final int ONE_BYTE = 127;

  /** A longer one starts with this, less the number of bytes that follow. */
  private static final int LENGTH_BASE = -112;

  private HadoopCredentials() {}

  /** Both maps are by alias. Each token is in Hadoop's own serial form already. */
  static byte[] write(Map<String, byte[]> tokens, Map<String, byte[]> secrets) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes("HDTS\0".getBytes(StandardCharsets.US_ASCII));
    number(out, tokens.size());
    tokens.forEach(
        (alias, token) -> {
          counted(out, alias.getBytes(StandardCharsets.UTF_8));
          out.writeBytes(token);
        });
    number(out, secrets.size());
    secrets.forEach(
        (alias, secret) -> {
          counted(out, alias.getBytes(StandardCharsets.UTF_8));
          counted(out, secret);
        });
    return out.toByteArray();
  }

  private static void counted(ByteArrayOutputStream out, byte[] bytes) {
    number(out, bytes.length);
    out.writeBytes(bytes);
  }

  private static void number(ByteArrayOutputStream out, int value) {
    if (value <= ONE_BYTE) {
      out.write(value);
      return;
    }
    int bytes = Integer.BYTES - Integer.numberOfLeadingZeros(value) / Byte.SIZE;
    out.write(LENGTH_BASE - bytes);
    for (int i = bytes - 1; i >= 0; i--) {
      out.write(value >>> (Byte.SIZE * i));
    }
  }
}
