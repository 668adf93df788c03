package dev.heddle.hadoop.jobs;

import dev.heddle.mapreduce.fs.JobFileSystem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;

/** HDFS, as a job uses it. */
final class HdfsFiles implements JobFileSystem {
  private final DistributedFileSystem files;

  @FunctionalInterface
  private interface Call<T> {
    T on(Path path) throws IOException;
  }

  HdfsFiles(DistributedFileSystem files) {
    this.files = files;
  }

  @Override
  public Optional<Entry> find(String path) throws IOException {
    try {
      return Optional.of(entry(call(path, files::getFileStatus)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<Entry> list(String folder) throws IOException {
    FileStatus[] children = call(folder, files::listStatus);
    return Arrays.stream(children).map(HdfsFiles::entry).toList();
  }

  @Override
  public List<String> hosts(String file, long offset) throws IOException {
    BlockLocation[] blocks = call(file, path -> files.getFileBlockLocations(path, offset, 1));
    return blocks.length == 0 ? List.of() : List.of(blocks[0].getHosts());
  }

  @Override
  public ReadableByteChannel open(String file, long offset) throws IOException {
    FSDataInputStream in = call(file, files::open);
    try {
      in.seek(offset);
    } catch (IOException e) {
      in.close();
      throw e;
    }
    return new Source(in);
  }

  @Override
  public WritableByteChannel create(String file) throws IOException {
    // The builder makes no parent folders unless it is asked to.
    OutputStream out = call(file, path -> files.createFile(path).overwrite(false).build());
    return Channels.newChannel(out);
  }

  @Override
  public void makeFolder(String folder) throws IOException {
    call(folder, files::mkdirs);
  }

  @Override
  public void rename(String from, String to) throws IOException {
    // Without options, HDFS would move the source into a target that is a folder.
    call(
        from,
        path -> {
          files.rename(path, new Path(null, null, to), Options.Rename.NONE);
          return true;
        });
  }

  @Override
  public void delete(String path) throws IOException {
    call(path, doomed -> files.delete(doomed, true));
  }

  /** Names the path in any failure, and drops the NameNode's stack trace from its message. */
  private <T> T call(String path, Call<T> call) throws IOException {
    try {
      return call.on(new Path(null, null, path));
    } catch (FileNotFoundException e) {
      throw (IOException) new NoSuchFileException(files.getUri() + path).initCause(e);
    } catch (IOException | IllegalArgumentException e) {
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new IOException(files.getUri() + path + ": " + reason, e);
    }
  }

  private static Entry entry(FileStatus status) {
    return new Entry(status.getPath().getName(), status.isDirectory(), status.getLen());
  }

  /** The JDK's own adapter would copy in steps of 8 KiB. */
  private static final class Source implements ReadableByteChannel {
    private final FSDataInputStream in;
    private boolean open = true;

    Source(FSDataInputStream in) {
      this.in = in;
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
      return in.read(into);
    }

    @Override
    public boolean isOpen() {
      return open;
    }

    @Override
    public void close() throws IOException {
      open = false;
      in.close();
    }
  }
}
