package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Index;
import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Segment;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.zip.CRC32;

/** How maps leave their output in an application's folders. */
public enum Layout {
  /** See {@link OutputFile}. */
  HEDDLE {
    @Override
    OpenOutput open(List<UserFolder> folders, String name) throws IOException {
      FileChannel file = find(folders, OutputFile.FOLDER, name + OutputFile.SUFFIX);
      try {
        return new OpenOutput(new SharedFile(file), OutputFile.readIndex(file));
      } catch (IOException | RuntimeException e) {
        file.close();
        throw e;
      }
    }
  },

  /** An IFile, and an index that may be on another disk. */
  HADOOP {
    @Override
    OpenOutput open(List<UserFolder> folders, String name) throws IOException {
      Index index;
      try (FileChannel file = find(folders, "output", name, "file.out.index")) {
        index = readHadoopIndex(file);
      }
      return new OpenOutput(new SharedFile(find(folders, "output", name, "file.out")), index);
    }
  };

  private static final int HADOOP_ENTRY_BYTES = 3 * Long.BYTES;

  abstract OpenOutput open(List<UserFolder> folders, String name) throws IOException;

  private static FileChannel find(List<UserFolder> folders, String... path) throws IOException {
    IOException failure = null;
    for (UserFolder folder : folders) {
      try {
        return folder.open(path);
      } catch (NoSuchFileException e) {
        // It may be on the next disk.
      } catch (IOException e) {
        failure = e;
      }
    }
    throw failure != null ? failure : new IOException("there is no " + String.join("/", path));
  }

  private static Index readHadoopIndex(FileChannel file) throws IOException {
    long size = file.size();
    long partitions = size / HADOOP_ENTRY_BYTES;
    if (size % HADOOP_ENTRY_BYTES != Long.BYTES || partitions > Index.MAX_PARTITIONS) {
      throw new IOException("its index is corrupt or cut short");
    }
    ByteBuffer bytes = OutputFile.read(file, 0, ByteBuffer.allocate((int) size));
    int end = (int) size - Long.BYTES;
    CRC32 crc = new CRC32();
    crc.update(bytes.slice(0, end));
    if (crc.getValue() != bytes.getLong(end)) {
      throw new IOException("its index fails its checksum");
    }
    Index index = new Index((int) partitions);
    for (int partition = 0; partition < partitions; partition++) {
      long offset = bytes.getLong();
      long raw = bytes.getLong();
      index.set(partition, offset, new Segment(bytes.getLong(), raw, 0, Segment.IFILE));
    }
    return index;
  }
}
