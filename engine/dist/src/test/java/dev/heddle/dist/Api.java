package dev.heddle.dist;

import dev.heddle.client.ClusterClient;
import dev.heddle.protocol.Resource;
import dev.heddle.spi.PluginSettings;
import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The released packages, and japicmp's verdict on a change to them. */
final class Api {
  private static final Pattern PACKAGES =
      Pattern.compile("dev\\.heddle\\.(spi(\\.(?!contract$)\\w+)*|client|protocol)");

  private Api() {}

  /** Whether that is a public type of a released package. */
  static boolean includes(Class<?> type) {
    return PACKAGES.matcher(type.getPackageName()).matches()
        && Modifier.isPublic(type.getModifiers())
        && (type.getEnclosingClass() == null || includes(type.getEnclosingClass()));
  }

  /** The API as it is now, as class files by their paths. */
  static SortedMap<String, byte[]> current() throws IOException, URISyntaxException {
    SortedMap<String, byte[]> classes = new TreeMap<>();
    for (Class<?> member : List.of(PluginSettings.class, ClusterClient.class, Resource.class)) {
      Path module = Path.of(member.getProtectionDomain().getCodeSource().getLocation().toURI());
      if (Files.isDirectory(module)) {
        classes.putAll(classesIn(module));
      } else {
        try (FileSystem jar = FileSystems.newFileSystem(module)) {
          classes.putAll(classesIn(jar.getPath("/")));
        }
      }
    }
    classes.keySet().removeIf(path -> path.endsWith("-info.class") || !includes(type(path)));
    return classes;
  }

  static SortedMap<String, byte[]> classesIn(Path top) throws IOException {
    SortedMap<String, byte[]> classes = new TreeMap<>();
    try (Stream<Path> files = Files.walk(top)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        classes.put(top.relativize(file).toString(), Files.readAllBytes(file));
      }
    }
    return classes;
  }

  static Class<?> type(String path) {
    try {
      return Class.forName(
          path.replace(".class", "").replace('/', '.'), false, Api.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  static Path writeJar(Path file, SortedMap<String, byte[]> classes) throws IOException {
    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(file))) {
      for (Map.Entry<String, byte[]> each : classes.entrySet()) {
        ZipEntry entry = new ZipEntry(each.getKey());
        // So that the same classes make the same file.
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        jar.putNextEntry(entry);
        jar.write(each.getValue());
      }
    }
    return file;
  }

  /** japicmp's report on the classes whose users would no longer link or compile, or nothing. */
  static String breaks(Path oldJar, Path newJar) {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    // Each side must find its supertypes in its own jar, and not among today's classes.
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(List.of(oldJar.toString()));
    options.setNewClassPath(List.of(newJar.toString()));
    List<JApiClass> broken =
        new ArrayList<>(
            new JarArchiveComparator(options)
                .compare(archive(oldJar.toFile()), archive(newJar.toFile())));
    broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    Options report = Options.newDefault();
    report.setOutputOnlyModifications(true);
    return broken.isEmpty() ? "" : new StdoutOutputGenerator(report, broken).generate();
  }

  private static JApiCmpArchive archive(File jar) {
    return new JApiCmpArchive(jar, Release.VERSION);
  }
}
