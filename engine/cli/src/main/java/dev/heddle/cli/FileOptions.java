package dev.heddle.cli;

import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** The options of {@code run} and {@code mr stream} that give each task files. */
final class FileOptions {
  @Option(
      names = "--file",
      paramLabel = "FILE[#NAME]",
      description = "Put a file, or a URL's content, in each task's working folder.")
  List<String> files = new ArrayList<>();

  @Option(
      names = "--archive",
      paramLabel = "FILE[#NAME]",
      description = "The same, but unpack a zip, jar, tar or tar.gz into a folder of that name.")
  List<String> archives = new ArrayList<>();

  /** The courier gets a file of this machine's to the nodes. */
  void addTo(LaunchContext.Builder launch, Function<Path, LocalResource> courier) {
    Map<String, Given> byName = new LinkedHashMap<>();
    files.forEach(text -> add(Given.parse("--file", text), byName));
    archives.forEach(text -> add(Given.parse("--archive", text), byName));
    byName.forEach((name, given) -> launch.localResource(name, given.resource(courier)));
  }

  private static void add(Given given, Map<String, Given> byName) {
    Given other = byName.put(given.name(), given);
    if (other != null && !other.isSameAs(given)) {
      throw Failure.badInput(
          "%s and %s would have the same name; rename one, as in FILE#NAME"
              .formatted(other, given));
    }
  }

  /** One option's value. */
  private record Given(String option, String source, String name) {
    static Given parse(String option, String text) {
      int hash = text.lastIndexOf('#');
      boolean renamed = hash > 0 && !Files.exists(Path.of(text));
      String source = renamed ? text.substring(0, hash) : text;
      String path = source;
      if (isUrl(source)) {
        path = Objects.toString(url(source).getPath(), "");
      } else {
        requireReadable(option, Path.of(source));
      }
      String name = renamed ? text.substring(hash + 1) : path.substring(path.lastIndexOf('/') + 1);
      if (name.isEmpty()) {
        throw Failure.badInput(option + " " + text + " has no name; give one, as in SOURCE#NAME");
      }
      return new Given(option, source, name);
    }

    LocalResource resource(Function<Path, LocalResource> courier) {
      LocalResource file =
          isUrl(source) ? LocalResource.file(url(source)) : courier.apply(Path.of(source));
      return option.equals("--archive") ? file.unpacked() : file;
    }

    boolean isSameAs(Given other) {
      return option.equals(other.option) && canonical().equals(other.canonical());
    }

    @Override
    public String toString() {
      return option + " " + source;
    }

    private String canonical() {
      return isUrl(source) ? source : Path.of(source).toAbsolutePath().normalize().toString();
    }

    private static boolean isUrl(String source) {
      return source.matches("(?s)([A-Za-z][A-Za-z0-9+.-]*://|file:/).*");
    }

    /** A space can only stand for itself, so it is taken as typed. */
    private static URI url(String source) {
      return URI.create(source.replace(" ", "%20"));
    }

    private static void requireReadable(String option, Path file) {
      if (!Files.exists(file)) {
        throw Failure.badInput(option + " " + file + ": no such file; check the path");
      }
      if (!Files.isRegularFile(file)) {
        throw Failure.badInput(
            option + " " + file + " is not a plain file; for a folder, pack it and use --archive");
      }
      if (!Files.isReadable(file)) {
        throw Failure.badInput(option + " " + file + ": permission denied; make it readable");
      }
    }
  }
}
