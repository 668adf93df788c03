package dev.heddle.mapreduce.fs;

import java.io.IOException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.Optional;

/**
 * A file system that all nodes share. Paths are absolute and literal: no scheme, escapes or globs.
 * Any thread may call it.
 */
public interface JobFileSystem {
  /** A file or folder. The name is the last part of its path. */
  record Entry(String name, boolean isFolder, long length) {}

  Optional<Entry> find(String path) throws IOException;

  List<Entry> list(String folder) throws IOException;

  /** The hosts that hold the block at this offset, or none if all are equally near. */
  List<String> hosts(String file, long offset) throws IOException;

  /** Reads from the offset on, into heap or direct buffers. */
  ReadableByteChannel open(String file, long offset) throws IOException;

  /** Makes a new file. Commits are fenced by this failing if the file's folder is gone. */
  WritableByteChannel create(String file) throws IOException;

  /** Makes a folder and its parents, unless they exist. */
  void makeFolder(String folder) throws IOException;

  /** Renames atomically. It fails if the target exists, or its folder or the source does not. */
  void rename(String from, String to) throws IOException;

  /** Removes a file, or a folder with all that it holds, if it exists. */
  void delete(String path) throws IOException;
}
