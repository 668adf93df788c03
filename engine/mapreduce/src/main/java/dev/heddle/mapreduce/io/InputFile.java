package dev.heddle.mapreduce.io;

import dev.heddle.mapreduce.fs.JobFileSystem;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.JobException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One file of a job's input. */
public record InputFile(Location location, long length) {
  private static final int MOST_FILES = 500_000;
  private static final int DEEPEST = 64;

  /**
   * The files that the inputs name or hold, at any depth, in the order of their names. As in
   * Hadoop, a folder's entries whose names start with a dot or an underscore are left out.
   */
  public static List<InputFile> list(List<Location> inputs, JobFiles files) throws IOException {
    List<InputFile> found = new ArrayList<>();
    for (Location input : inputs) {
      JobFileSystem system = files.of(input);
      JobFileSystem.Entry entry =
          system.find(input.path()).orElseThrow(() -> new NoSuchFileException(input.toString()));
      add(system, input, entry, 0, found);
    }
    return found;
  }

  public static long totalLength(List<InputFile> files) {
    return files.stream().mapToLong(InputFile::length).sum();
  }

  private static void add(
      JobFileSystem system,
      Location location,
      JobFileSystem.Entry entry,
      int depth,
      List<InputFile> found)
      throws IOException {
    if (!entry.isFolder()) {
      if (found.size() == MOST_FILES) {
        throw JobException.refusal("the input has over " + MOST_FILES + " files; join some");
      }
      found.add(new InputFile(location, entry.length()));
      return;
    }
    if (depth == DEEPEST) {
      throw JobException.refusal(location + " is over " + DEEPEST + " folders deep");
    }
    List<JobFileSystem.Entry> children = new ArrayList<>(system.list(location.path()));
    children.sort(Comparator.comparing(JobFileSystem.Entry::name));
    for (JobFileSystem.Entry child : children) {
      if (!child.name().startsWith(".") && !child.name().startsWith("_")) {
        add(system, location.child(child.name()), child, depth + 1, found);
      }
    }
  }
}
