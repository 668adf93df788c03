package dev.heddle.spi.contract;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** PEM files for 127.0.0.1, signed by an authority of their own, which the JDK's keytool makes. */
public record TestCertificates(Path authority, Path certificate, Path key) {
  private static final String PASSWORD = "for-tests";

  public static TestCertificates make(Path folder) throws Exception {
    Path file = folder.resolve("keys.p12");
    generate(file, "-alias", "authority", "-dname", "CN=Authority", "-ext", "bc:c");
    generate(
        file,
        "-alias",
        "daemon",
        "-dname",
        "CN=Daemon",
        "-ext",
        "san=ip:127.0.0.1",
        "-signer",
        "authority");
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    return new TestCertificates(
        pem(
            folder.resolve("ca.pem"),
            "CERTIFICATE",
            store.getCertificate("authority").getEncoded()),
        pem(
            folder.resolve("daemon.pem"),
            "CERTIFICATE",
            store.getCertificate("daemon").getEncoded()),
        pem(
            folder.resolve("daemon.key"),
            "PRIVATE KEY",
            store.getKey("daemon", PASSWORD.toCharArray()).getEncoded()));
  }

  private static void generate(Path store, String... options) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-J-XX:TieredStopAtLevel=1",
                "-genkeypair",
                "-keyalg",
                "EC",
                "-keystore",
                store.toString(),
                "-storepass",
                PASSWORD));
    command.addAll(List.of(options));
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String said = new String(keytool.getInputStream().readAllBytes(), UTF_8);
    if (keytool.waitFor() != 0) {
      throw new IOException(said);
    }
  }

  private static Path pem(Path file, String label, byte[] der) throws IOException {
    String body = Base64.getMimeEncoder().encodeToString(der);
    return Files.writeString(
        file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, body, label));
  }
}
