package dev.heddle.transport.store;

import io.aeron.cluster.NodeStateFile;
import io.aeron.cluster.RecordingLog;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;

/** A member's data at one instant. Files that may yet change are read; the rest are held open. */
final class FolderImage implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("((log|terms)/)?[a-z0-9][a-z0-9.-]*");

  private record Part(long length, InputStream bytes) {}

  private final Map<String, Part> parts = new TreeMap<>();

  /** Must be called on the store's thread. */
  FolderImage(Path data) throws IOException {
    try {
      long settled = LogFiles.segmentStart(CommitMark.read(data));
      for (Map.Entry<Long, Path> segment : LogFiles.segments(data).entrySet()) {
        add(data, segment.getValue(), segment.getKey() >= settled);
      }
      Path terms = data.resolve(StoreFolder.TERMS);
      add(data, terms.resolve(RecordingLog.RECORDING_LOG_FILE_NAME), true);
      add(data, terms.resolve(NodeStateFile.FILENAME), true);
      add(data, data.resolve(StoreFolder.LOG).resolve(LogFiles.CATALOG), true);
      add(data, data.resolve(StoreFolder.COMMITTED), true);
      add(data, data.resolve(StoreFolder.KEY), true);
      if (Files.exists(data.resolve(StoreFolder.SNAPSHOT))) {
        add(data, data.resolve(StoreFolder.SNAPSHOT), false);
      }
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Writes what {@link #writeTo} sent into an empty folder. */
  static void extract(DataInputStream in, Path data) throws IOException {
    StoreFiles.makeFolder(data.resolve(StoreFolder.LOG));
    StoreFiles.makeFolder(data.resolve(StoreFolder.TERMS));
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF();
      long length = in.readLong();
      if (!NAME.matcher(name).matches()) {
        throw new IOException("it sent a file that no store has");
      }
      StoreFiles.replace(data.resolve(name), out -> transfer(in, out, length));
    }
  }

  void writeTo(DataOutputStream out) throws IOException {
    out.writeInt(parts.size());
    for (Map.Entry<String, Part> part : parts.entrySet()) {
      out.writeUTF(part.getKey());
      out.writeLong(part.getValue().length);
      transfer(part.getValue().bytes, out, part.getValue().length);
    }
    out.flush();
  }

  @Override
  public void close() {
    parts.values().forEach(part -> CloseHelper.quietClose(part.bytes));
  }

  private void add(Path data, Path file, boolean mayChange) throws IOException {
    String name = data.relativize(file).toString();
    if (mayChange) {
      byte[] bytes = Files.readAllBytes(file);
      parts.put(name, new Part(bytes.length, new ByteArrayInputStream(bytes)));
    } else {
      FileChannel channel = FileChannel.open(file);
      parts.put(name, new Part(channel.size(), Channels.newInputStream(channel)));
    }
  }

  private static void transfer(InputStream in, OutputStream out, long length) throws IOException {
    DataInputStream source = new DataInputStream(in);
    for (long left = length; left > 0; left -= 1 << 16) {
      out.write(Changes.bytes(source, (int) Math.min(left, 1 << 16)));
    }
  }
}
