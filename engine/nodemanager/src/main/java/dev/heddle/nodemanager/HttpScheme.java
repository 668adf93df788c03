package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.LocalResource;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.cert.CertPathBuilderException;
import java.time.Duration;
import java.util.Base64;
import java.util.Set;
import javax.net.ssl.SSLHandshakeException;

/** Reads {@code http:} and {@code https:} URIs, with the JVM's own proxy and trust settings. */
final class HttpScheme implements Scheme {
  private static final int MAX_REDIRECTS = 10;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  private final int timeoutMillis;

  HttpScheme(Duration timeout) {
    timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeout.toMillis());
  }

  @Override
  public Source open(Request request) throws IOException {
    URI uri = request.resource().uri();
    for (int hops = 0; hops <= MAX_REDIRECTS; hops++) {
      HttpURLConnection connection = connect(uri);
      int status = status(connection);
      if (status == HttpURLConnection.HTTP_OK) {
        long modified = connection.getHeaderFieldDate("Last-Modified", LocalResource.UNKNOWN);
        return new Source(
            connection.getInputStream(), connection.getContentLengthLong(), modified, 1000);
      }
      String location = connection.getHeaderField("Location");
      connection.disconnect();
      if (!REDIRECTS.contains(status) || location == null) {
        throw new IOException("the server answered with HTTP status " + status);
      }
      URI next = uri.resolve(location);
      if (!"https".equalsIgnoreCase(next.getScheme())
          && !uri.getScheme().equalsIgnoreCase(next.getScheme())) {
        throw new IOException("the server redirects it to a " + next.getScheme() + ": URI");
      }
      uri = next;
    }
    throw new IOException("the server redirects it more than " + MAX_REDIRECTS + " times");
  }

  private static int status(HttpURLConnection connection) throws IOException {
    try {
      return connection.getResponseCode();
    } catch (SSLHandshakeException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        if (cause instanceof CertPathBuilderException) {
          throw new IOException(
              "the node's JVM does not trust the server's certificate; add its issuer to the JVM's"
                  + " trust store, or name another with -Djavax.net.ssl.trustStore in HEDDLE_OPTS",
              e);
        }
      }
      throw e;
    }
  }

  private HttpURLConnection connect(URI uri) throws IOException {
    URI plain = URI.create(uri.toASCIIString());
    if (plain.getRawAuthority() == null) {
      throw new IOException("it names no host");
    }
    HttpURLConnection connection = (HttpURLConnection) plain.toURL().openConnection();
    connection.setConnectTimeout(timeoutMillis);
    connection.setReadTimeout(timeoutMillis);
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", "*/*");
    if (plain.getUserInfo() != null) {
      connection.setRequestProperty(
          "Authorization",
          "Basic " + Base64.getEncoder().encodeToString(plain.getUserInfo().getBytes(UTF_8)));
    }
    return connection;
  }
}
