package dev.heddle.nodemanager;

import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;

/** A file of lines in the node's state folder, whose first line names its format and version. */
record StoredFormat(String name, int version) {
  String header() {
    return name + " " + version;
  }

  /** Replaces the file in one step, with the header and these lines. */
  void replace(Path file, List<String> lines) throws IOException {
    StringBuilder text = new StringBuilder(header()).append('\n');
    lines.forEach(line -> text.append(line).append('\n'));
    Path next = Files.writeString(file.resolveSibling(file.getFileName() + ".new"), text);
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** The lines after the header; none if the file is absent, or was cut short within its header. */
  List<String> readLines(Path file) {
    List<String> lines;
    try {
      lines = Files.readAllLines(file, StandardCharsets.ISO_8859_1);
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw new StartException("cannot read " + file + ": " + FileTrees.reason(e), e);
    }
    if (lines.isEmpty() || (lines.size() == 1 && header().startsWith(lines.get(0)))) {
      return List.of();
    }
    if (lines.get(0).equals(header())) {
      return lines.subList(1, lines.size());
    }
    throw new StartException(
        lines.get(0).matches(name + " [0-9]+")
            ? file
                + " was written by a newer release of Heddle ("
                + lines.get(0)
                + "); run that release, or remove the file"
            : file + " is damaged, for it does not start with '" + header() + "'; remove it");
  }
}
