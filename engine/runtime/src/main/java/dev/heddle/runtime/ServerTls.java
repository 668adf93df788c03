package dev.heddle.runtime;

import dev.heddle.config.Config;
import dev.heddle.config.Pem;
import dev.heddle.config.SecuritySettings;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.ssl.SslContextFactory;

/** A daemon's side of TLS. It is loaded only if that is switched on. */
final class ServerTls {
  private static final char[] NO_PASSWORD = new char[0];

  private ServerTls() {}

  static ConnectionFactory factory(Config config, String nextProtocol) {
    for (var setting : List.of(SecuritySettings.CERTIFICATE_FILE, SecuritySettings.KEY_FILE)) {
      if (config.get(setting).isEmpty()) {
        throw config.invalid(SecuritySettings.HTTP_POLICY.key(), "needs " + setting.key());
      }
    }
    List<X509Certificate> chain = chain(config);
    PrivateKey key = Pem.key(config, SecuritySettings.KEY_FILE, chain.get(0));
    try {
      chain.get(0).checkValidity();
      if (!belongTogether(key, chain.get(0))) {
        throw config.invalid(SecuritySettings.KEY_FILE.key(), "is not the certificate's key");
      }
      // Unlike PKCS #12, it does not spend a noticeable time on encrypting what stays in memory.
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("daemon", key, NO_PASSWORD, chain.toArray(new X509Certificate[0]));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, NO_PASSWORD);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      SslContextFactory.Server tls = new SslContextFactory.Server();
      tls.setSslContext(context);
      tls.setIncludeProtocols("TLSv1.3", "TLSv1.2");
      tls.setRenegotiationAllowed(false);
      SslConnectionFactory factory = new SslConnectionFactory(tls, nextProtocol);
      // Clients check the name. Jetty's own check needs a key store that it has read itself.
      factory.setEnsureSecureRequestCustomizer(false);
      KeyWatch.warnIfOpen(config.get(SecuritySettings.KEY_FILE).orElseThrow());
      return factory;
    } catch (GeneralSecurityException | IOException e) {
      throw config.invalid(SecuritySettings.CERTIFICATE_FILE.key(), "cannot be used: " + e);
    }
  }

  /** Clients know the authority only by its fingerprint, so its certificate goes along. */
  private static List<X509Certificate> chain(Config config) {
    List<X509Certificate> chain = Pem.certificates(config, SecuritySettings.CERTIFICATE_FILE);
    List<X509Certificate> authorities = Pem.certificates(config, SecuritySettings.CA_FILE);
    if (authorities.isEmpty() || chain.stream().anyMatch(authorities::contains)) {
      return chain;
    }
    for (X509Certificate authority : authorities) {
      try {
        chain.get(chain.size() - 1).verify(authority.getPublicKey());
        chain.add(authority);
        return chain;
      } catch (GeneralSecurityException e) {
        // Another one may have signed it.
      }
    }
    throw config.invalid(
        SecuritySettings.CERTIFICATE_FILE.key(),
        "is not signed by an authority in " + SecuritySettings.CA_FILE.key());
  }

  private static boolean belongTogether(PrivateKey key, X509Certificate certificate)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    return signature.verify(signed);
  }
}
