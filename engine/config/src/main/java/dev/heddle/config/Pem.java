package dev.heddle.config;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the certificates and keys that settings name. One file may hold both. */
public final class Pem {
  private static final int MAX_FILE_BYTES = 1 << 20;

  private Pem() {}

  /** The certificates in the setting's file, of which there must be one; none if it is unset. */
  public static List<X509Certificate> certificates(Config config, Setting<Optional<Path>> setting) {
    List<X509Certificate> found = new ArrayList<>();
    try {
      for (byte[] block : blocks(config, setting, "CERTIFICATE", "")) {
        found.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block)));
      }
    } catch (CertificateException e) {
      throw config.invalid(setting.key(), "holds a damaged certificate");
    }
    return found;
  }

  /** The key in the setting's file, which must be set, and of the certificate's kind. */
  public static PrivateKey key(
      Config config, Setting<Optional<Path>> setting, X509Certificate certificate) {
    String remedy = "; convert the key with: openssl pkcs8 -topk8 -nocrypt";
    byte[] block = blocks(config, setting, "PRIVATE KEY", remedy).get(0);
    String algorithm = certificate.getPublicKey().getAlgorithm();
    try {
      return KeyFactory.getInstance(algorithm).generatePrivate(new PKCS8EncodedKeySpec(block));
    } catch (GeneralSecurityException e) {
      throw config.invalid(
          setting.key(), "holds no " + algorithm + " key, as the certificate does");
    }
  }

  private static List<byte[]> blocks(
      Config config, Setting<Optional<Path>> setting, String label, String remedy) {
    Optional<Path> file = config.get(setting);
    if (file.isEmpty()) {
      return List.of();
    }
    List<byte[]> blocks = new ArrayList<>();
    try (InputStream in = Files.newInputStream(file.get())) {
      // Dropping the zero bytes reads UTF-16 too.
      String text =
          new String(in.readNBytes(MAX_FILE_BYTES), StandardCharsets.ISO_8859_1).replace("\0", "");
      Matcher block = Pattern.compile("-BEGIN " + label + "-----([^-]*+)-----END").matcher(text);
      while (block.find()) {
        blocks.add(Base64.getMimeDecoder().decode(block.group(1)));
      }
    } catch (IOException e) {
      throw config.invalid(setting.key(), "cannot be read: " + Printable.reason(e));
    } catch (IllegalArgumentException e) {
      throw config.invalid(setting.key(), "holds damaged Base64");
    }
    if (blocks.isEmpty()) {
      throw config.invalid(setting.key(), "holds no 'BEGIN " + label + "' block of PEM" + remedy);
    }
    return blocks;
  }
}
