package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.format.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/** TLS over a {@link Connection}'s socket, to the one certificate that its node has published. */
final class Tunnel {
  private static final int INBOX_BYTES = 64 * 1024;

  /** A context for each server, so that its sessions resume. */
  private static final Map<String, SSLContext> CONTEXTS = new ConcurrentHashMap<>();

  /** Bytes both ways. Each call waits until it has done something. */
  interface Pipe {
    int receive(ByteBuffer into) throws IOException;

    void send(ByteBuffer all) throws IOException;
  }

  private final Pipe socket;
  private final SSLEngine engine;
  private final ByteBuffer sealed = ByteBuffer.allocate(INBOX_BYTES).flip();
  private final ByteBuffer opened;
  private final ByteBuffer outgoing;

  /** Shakes hands. */
  Tunnel(Pipe socket, String host, int port, String fingerprint) throws IOException {
    this.socket = socket;
    engine = CONTEXTS.computeIfAbsent(fingerprint, Tunnel::context).createSSLEngine(host, port);
    engine.setUseClientMode(true);
    opened = ByteBuffer.allocate(2 * engine.getSession().getApplicationBufferSize()).flip();
    outgoing = ByteBuffer.allocate(2 * engine.getSession().getPacketBufferSize());
    engine.beginHandshake();
    for (answer(); engine.getHandshakeStatus() == HandshakeStatus.NEED_UNWRAP; answer()) {
      unwrap();
    }
  }

  int receive(ByteBuffer into) throws IOException {
    while (!opened.hasRemaining()) {
      unwrap();
      answer();
    }
    int count = Math.min(opened.remaining(), into.remaining());
    into.put(opened.slice(opened.position(), count));
    opened.position(opened.position() + count);
    return count;
  }

  void send(ByteBuffer bytes) throws IOException {
    do {
      if (engine.wrap(bytes, outgoing.clear()).getStatus() != SSLEngineResult.Status.OK) {
        throw new IOException("it closed the connection");
      }
      socket.send(outgoing.flip());
    } while (bytes.hasRemaining());
  }

  /** Does what a handshake, or a change of keys, asks for, short of reading. */
  private void answer() throws IOException {
    while (true) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> send(ByteBuffer.allocate(0));
        default -> {
          return;
        }
      }
    }
  }

  private void unwrap() throws IOException {
    SSLEngineResult.Status status = engine.unwrap(sealed, opened.compact()).getStatus();
    opened.flip();
    if (status == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
      socket.receive(sealed.compact());
      sealed.flip();
    } else if (status != SSLEngineResult.Status.OK) {
      throw new IOException("it closed the connection");
    }
  }

  private static SSLContext context(String fingerprint) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {new Pin(fingerprint)}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has TLS", e);
    }
  }

  private record Pin(String fingerprint) implements X509TrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      if (!HexFormat.of().formatHex(Wire.fingerprint(chain[0])).equals(fingerprint)) {
        throw new CertificateException("its certificate is not the one that its node published");
      }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type)
        throws CertificateException {
      throw new CertificateException("a consumer has no clients");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
