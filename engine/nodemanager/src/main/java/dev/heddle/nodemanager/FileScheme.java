package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.LocalResource;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads {@code file:} URIs from the node's own file system, with no more rights than the user. */
final class FileScheme implements Scheme {

  @Override
  public Source open(Request request) throws IOException {
    URI uri = URI.create(request.resource().uri().toASCIIString());
    Path file = Path.of(uri);
    BasicFileAttributes before = Files.readAttributes(file, BasicFileAttributes.class);
    if (before.isDirectory() && request.mayBeFolder()) {
      return Source.folder(
          members(file, request),
          before.lastModifiedTime().toMillis(),
          InputStream.nullInputStream());
    }
    return open(file, before, request);
  }

  /** Leaves out the checksums that Hadoop's local file system keeps, and hides, beside files. */
  private static Map<String, Member> members(Path folder, Request request) throws IOException {
    Map<String, Member> members = new TreeMap<>();
    Path root = folder.toRealPath();
    if (!request.asUser().isEmpty()) {
      try (InputStream names = outputAs(request.asUser(), "/bin/ls", root)) {
        names.transferTo(OutputStream.nullOutputStream());
      }
    }
    try (Stream<Path> tree = Files.walk(root)) {
      for (Iterator<Path> files = tree.filter(Files::isRegularFile).iterator(); files.hasNext(); ) {
        Path file = files.next();
        if (!String.valueOf(file.getFileName()).matches("\\..+\\.crc")) {
          members.put(
              root.relativize(file).toString(),
              () ->
                  open(file, Files.readAttributes(file, BasicFileAttributes.class), request)
                      .content());
          Scheme.limitMembers(members.size());
        }
      }
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    return members;
  }

  private static Source open(Path file, BasicFileAttributes before, Request request)
      throws IOException {
    if (!before.isRegularFile()) {
      throw new IOException("it is not a plain file");
    }
    if (request.resource().visibility() == LocalResource.Visibility.PUBLIC) {
      requirePublic(file.toRealPath());
    }
    InputStream content =
        request.asUser().isEmpty()
            ? Files.newInputStream(file)
            : outputAs(request.asUser(), "/bin/cat", file);
    InputStream checked =
        new CheckedAtEnd(content) {
          @Override
          void check() throws IOException {
            if (!Files.getLastModifiedTime(file).equals(before.lastModifiedTime())) {
              throw new IOException("it changed while it was being read");
            }
          }
        };
    return new Source(checked, before.size(), before.lastModifiedTime().toMillis(), 1);
  }

  private static void requirePublic(Path file) throws IOException {
    PosixFilePermission needed = PosixFilePermission.OTHERS_READ;
    for (Path step = file; step != null; step = step.getParent()) {
      if (!Files.getPosixFilePermissions(step).contains(needed)) {
        throw new IOException(
            "it is PUBLIC, but " + step + " is closed to other users; make it PRIVATE");
      }
      needed = PosixFilePermission.OTHERS_EXECUTE;
    }
  }

  private static InputStream outputAs(List<String> asUser, String program, Path file)
      throws IOException {
    List<String> command = new ArrayList<>(asUser);
    command.addAll(List.of(program, "--", file.toString()));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().clear();
    Process cat = builder.start();
    cat.getOutputStream().close();
    return new CheckedAtEnd(cat.getInputStream()) {
      @Override
      void check() throws IOException {
        String complaint = new String(cat.getErrorStream().readNBytes(8192), UTF_8).strip();
        try {
          if (cat.waitFor() != 0) {
            throw new IOException(
                "the user cannot read it: "
                    + complaint.substring(complaint.lastIndexOf(':') + 1).strip());
          }
        } catch (InterruptedException e) {
          throw new InterruptedIOException();
        }
      }

      @Override
      public void close() {
        cat.destroyForcibly();
      }
    };
  }

  private abstract static class CheckedAtEnd extends FilterInputStream {
    CheckedAtEnd(InputStream content) {
      super(content);
    }

    abstract void check() throws IOException;

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = in.read(buffer, offset, length);
      if (count < 0) {
        check();
      }
      return count;
    }
  }
}
