package dev.heddle.protocol.internal;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Finds a trusted authority's certificate among those that a server shows, by its fingerprint, and
 * leaves the rest to the JDK: the chain's signatures and dates, and the host's name.
 */
final class PinnedAuthorities extends X509ExtendedTrustManager {
  /** Connections are kept alive only among the users of one factory. */
  private static final Map<Trust, SSLSocketFactory> FACTORIES = new ConcurrentHashMap<>();

  private final Trust trust;

  private PinnedAuthorities(Trust trust) {
    this.trust = trust;
  }

  static void apply(Trust trust, HttpURLConnection connection) {
    ((HttpsURLConnection) connection)
        .setSSLSocketFactory(FACTORIES.computeIfAbsent(trust, PinnedAuthorities::factory));
  }

  private static SSLSocketFactory factory(Trust trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {new PinnedAuthorities(trust)}, null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has TLS", e);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    for (X509Certificate certificate : chain) {
      if (trust.authorities().contains(Trust.fingerprint(certificate))) {
        trusting(certificate).checkServerTrusted(chain, type, socket);
        return;
      }
    }
    throw new CertificateException(
        "its certificate is not from an authority that the credential names (heddle.tls.ca-file)");
  }

  private static X509ExtendedTrustManager trusting(X509Certificate authority)
      throws CertificateException {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setCertificateEntry("authority", authority);
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(store);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new CertificateException(e);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw unused();
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    throw unused();
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    throw unused();
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }

  private static CertificateException unused() {
    return new CertificateException("only a client's socket is checked here");
  }
}
