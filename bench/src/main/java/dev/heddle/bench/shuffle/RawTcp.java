package dev.heddle.bench.shuffle;

import dev.heddle.bench.shuffle.Load.Digest;
import dev.heddle.shuffle.format.OutputFile;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The least that can bring a partition into memory: {@code sendfile} from Heddle's own files, on a
 * connection that stays open, into a buffer that is ready. It has no headers and checks nothing.
 */
final class RawTcp implements Carrier {
  private final Load load;
  private final ServerSocketChannel listener = ServerSocketChannel.open();
  private final List<FileChannel> files = new ArrayList<>();
  private final SocketChannel client;
  private final ByteBuffer memory;
  private final int readBytes;

  RawTcp(Load load, IntFunction<Path> fileOfMap, int readBytes) throws IOException {
    this.load = load;
    this.readBytes = readBytes;
    memory = ByteBuffer.allocateDirect(Math.toIntExact(load.bytesPerPartition()));
    for (int map = 0; map < load.maps(); map++) {
      files.add(FileChannel.open(fileOfMap.apply(map)));
    }
    listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    client = SocketChannel.open(listener.getLocalAddress());
    SocketChannel accepted = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
    Thread server = new Thread(() -> serve(accepted), "raw-tcp");
    server.setDaemon(true);
    server.start();
  }

  @Override
  public void fetch(int partition, @Nullable Digest digest) throws IOException {
    client.write(ByteBuffer.wrap(new byte[] {(byte) partition}));
    for (int at = 0; at < memory.capacity(); ) {
      int count = client.read(memory.slice(at, Math.min(readBytes, memory.capacity() - at)));
      if (count < 0) {
        throw new EOFException("the raw server has stopped");
      }
      at += count;
    }
    if (digest != null) {
      digest.addAll(memory.duplicate());
    }
  }

  private void serve(SocketChannel connection) {
    long segment = load.bytesPerPartition() / load.maps();
    try (connection) {
      ByteBuffer request = ByteBuffer.allocate(1);
      while (connection.read(request.clear()) > 0) {
        long start = OutputFile.HEADER_BYTES + request.get(0) * segment;
        for (FileChannel file : files) {
          for (long sent = 0; sent < segment; ) {
            sent += file.transferTo(start + sent, segment - sent, connection);
          }
        }
      }
    } catch (IOException e) {
      // The client sees the connection close.
    }
  }

  @Override
  public void close() throws IOException {
    client.close();
    listener.close();
    for (FileChannel file : files) {
      file.close();
    }
  }
}
