package dev.heddle.shuffle.serve;

import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;

/** A file that stays open while the cache or any transfer uses it. */
final class SharedFile {
  final FileChannel channel;

  private final AtomicInteger users = new AtomicInteger(1);

  SharedFile(FileChannel channel) {
    this.channel = channel;
  }

  void retain() {
    users.incrementAndGet();
  }

  void release() {
    if (users.decrementAndGet() == 0) {
      try {
        channel.close();
      } catch (IOException e) {
        // It was only read, so nothing is lost.
      }
    }
  }

  /** A part that the kernel sends without a copy. */
  FileRegion region(long offset, long length) {
    retain();
    return new DefaultFileRegion(channel, offset, length) {
      @Override
      protected void deallocate() {
        SharedFile.this.release();
      }
    };
  }
}
