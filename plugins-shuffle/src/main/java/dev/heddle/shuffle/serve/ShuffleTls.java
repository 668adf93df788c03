package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Wire;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.FileRegion;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.stream.ChunkedInput;
import io.netty.handler.stream.ChunkedWriteHandler;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;

/** The server's side of TLS, with the node's own certificate. */
public final class ShuffleTls {
  private static final String CERTIFICATE_FILE = "heddle.tls.certificate-file";
  private static final String KEY_FILE = "heddle.tls.key-file";

  private final SslContext context;
  private final byte[] fingerprint;

  ShuffleTls(PluginSettings settings) {
    File certificate = file(settings, CERTIFICATE_FILE);
    File key = file(settings, KEY_FILE);
    try (InputStream in = Files.newInputStream(certificate.toPath())) {
      // Netty passes over a key in the same file, and the JDK does not.
      String text = new String(in.readNBytes(1 << 20), StandardCharsets.ISO_8859_1);
      byte[] first =
          text.substring(Math.max(0, text.indexOf("-----BEGIN CERTIFICATE")))
              .getBytes(StandardCharsets.ISO_8859_1);
      fingerprint =
          Wire.fingerprint(
              CertificateFactory.getInstance("X.509")
                  .generateCertificate(new ByteArrayInputStream(first)));
      context = SslContextBuilder.forServer(certificate, key).sslProvider(SslProvider.JDK).build();
    } catch (IOException | CertificateException | IllegalArgumentException e) {
      throw new InvalidSettingException(
          CERTIFICATE_FILE, "cannot be used with " + KEY_FILE + ": " + e.getMessage());
    }
  }

  /** By which a consumer knows this server. */
  public byte[] fingerprint() {
    return fingerprint.clone();
  }

  void addTo(Channel channel) {
    channel
        .pipeline()
        .addLast(
            context.newHandler(channel.alloc()), new ChunkedWriteHandler(), new RegionReader());
  }

  private static File file(PluginSettings settings, String key) {
    String name = settings.get(key).orElse("");
    if (name.isEmpty()) {
      throw new InvalidSettingException(key, "must be set for the shuffle to use TLS");
    }
    try {
      return name.startsWith("file:")
          ? new File(URI.create(name.replace(" ", "%20")))
          : new File(name);
    } catch (IllegalArgumentException e) {
      throw new InvalidSettingException(key, "must be a path, or a URL such as file:///data");
    }
  }

  /** The kernel cannot send what has to be encrypted, so a region is read a chunk at a time. */
  private static final class RegionReader extends ChannelOutboundHandlerAdapter {
    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      var unused =
          context.write(
              message instanceof FileRegion region ? new Chunks(region) : message, promise);
    }
  }

  private record Chunks(FileRegion region) implements ChunkedInput<ByteBuf> {
    @Override
    public ByteBuf readChunk(ByteBufAllocator allocator) throws IOException {
      ByteBuf chunk = allocator.heapBuffer(Answer.CHUNK_BYTES, Answer.CHUNK_BYTES);
      try {
        region.transferTo(new Filler(chunk), region.transferred());
        return chunk;
      } catch (IOException | RuntimeException e) {
        chunk.release();
        throw e;
      }
    }

    @Override
    @SuppressWarnings("deprecation") // The interface still has it.
    public ByteBuf readChunk(ChannelHandlerContext context) throws IOException {
      return readChunk(context.alloc());
    }

    @Override
    public boolean isEndOfInput() {
      return progress() >= length();
    }

    @Override
    public long length() {
      return region.count();
    }

    @Override
    public long progress() {
      return region.transferred();
    }

    @Override
    public void close() {
      if (region.refCnt() > 0) {
        region.release();
      }
    }
  }

  /** Takes bytes until its buffer is full, which ends the transfer. */
  private record Filler(ByteBuf chunk) implements WritableByteChannel {
    @Override
    public int write(ByteBuffer bytes) {
      int count = Math.min(bytes.remaining(), chunk.writableBytes());
      chunk.writeBytes(bytes.slice(bytes.position(), count));
      bytes.position(bytes.position() + count);
      return count;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
