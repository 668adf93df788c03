package dev.heddle.cli;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.heddle.config.HaSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/** The folder of a development cluster, locked against other {@code dev} commands while open. */
final class DevFolder implements AutoCloseable {
  private static final int VERSION = 1;
  private static final String STATE = "dev.json";
  private static final String LOCK = "dev.lock";

  final Path path;
  private final FileChannel lock;
  private List<Integer> nodePorts = List.of();
  private int managers = 1;

  private DevFolder(Path folder) throws IOException {
    path = folder.toRealPath();
    lock = FileChannel.open(path.resolve(LOCK), CREATE, WRITE);
    lock.lock();
    if (Files.exists(path.resolve(STATE))) {
      readState(path.resolve(STATE));
    }
  }

  /** Opens the folder, making it if need be. */
  static DevFolder create(Path folder) {
    String name = folder.toAbsolutePath().toString();
    if (name.contains(",") || name.contains("${") || !name.equals(Printable.line(name).strip())) {
      throw Failure.badInput(
          folder
              + " has a character that a list of folders in a setting cannot hold,"
              + " such as a comma; choose another folder");
    }
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw Failure.badInput(folder + " is a file; name a new or empty folder");
    }
    if (!Files.exists(folder.resolve(LOCK))) {
      for (String own : List.of("conf", "secret", STATE)) {
        if (Files.exists(folder.resolve(own))) {
          throw Failure.badInput(
              folder.resolve(own) + " would be overwritten; name a new or empty folder");
        }
      }
    }
    try {
      Files.createDirectories(folder.resolve("logs"));
      return new DevFolder(folder);
    } catch (IOException e) {
      throw Failure.badInput("cannot use " + folder + ": " + Printable.reason(e));
    }
  }

  /** Opens a folder that {@link #create} made. */
  static DevFolder open(Path folder) {
    if (!Files.exists(folder.resolve(LOCK))) {
      throw Failure.badInput(
          folder + " holds no cluster; name the folder that 'heddle dev start' was given");
    }
    try {
      return new DevFolder(folder);
    } catch (IOException e) {
      throw Failure.of("cannot use " + folder, e);
    }
  }

  Path conf() {
    return path.resolve("conf");
  }

  boolean isConfigured() {
    return Files.isDirectory(conf());
  }

  /** The HTTP port of each NodeManager, which is part of its name. */
  List<Integer> nodePorts() {
    return nodePorts;
  }

  int managers() {
    return managers;
  }

  void daemons(int managerCount, List<Integer> ports) {
    List<JsonObject> nodes = ports.stream().map(port -> JsonObject.of("port", port)).toList();
    write(
        STATE,
        Json.pretty(
                JsonObject.of("version", VERSION).put("managers", managerCount).put("nodes", nodes))
            + "\n");
    nodePorts = List.copyOf(ports);
    managers = managerCount;
  }

  Path secretFile() {
    return path.resolve("secret");
  }

  void ensureSecret() {
    if (!Files.exists(secretFile())) {
      byte[] secret = new byte[32];
      new SecureRandom().nextBytes(secret);
      write("secret", HexFormat.of().formatHex(secret) + "\n");
    }
  }

  /** Replaces a file in one step. Only its owner can read it. */
  void write(String name, String text) {
    try {
      Path draft = Files.createTempFile(path, name, ".new");
      Files.move(Files.writeString(draft, text), path.resolve(name), ATOMIC_MOVE);
    } catch (IOException e) {
      throw Failure.of("cannot write " + path.resolve(name), e);
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw Failure.of("cannot unlock " + path, e);
    }
  }

  private void readState(Path file) throws IOException {
    try {
      JsonObject state = Json.parse(Files.readAllBytes(file));
      if (state.longValue("version") > VERSION) {
        throw Failure.badInput(file + " is from a newer release of Heddle; use that release");
      }
      managers = state.intValue("managers", 1) == 1 ? 1 : HaSettings.MEMBERS;
      nodePorts = state.objects("nodes", node -> (int) node.longValue("port"));
    } catch (IllegalArgumentException e) {
      throw Failure.badInput(file + " is damaged (" + e.getMessage() + "); restore or remove it");
    }
  }
}
