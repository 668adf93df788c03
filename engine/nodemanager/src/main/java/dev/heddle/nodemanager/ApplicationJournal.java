package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.ApplicationId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a restarted node must know of each live application: the cache folders that its containers
 * may be linked to, and what its services were told. One file each, of lines that only grow.
 */
final class ApplicationJournal {
  private static final Logger log = LoggerFactory.getLogger(ApplicationJournal.class);
  private static final StoredFormat FORMAT = new StoredFormat("heddle-application", 1);

  /** What was last said to one service. The data is in Base64. */
  record Told(String user, String data) {}

  /** One application's file. */
  record Page(Set<String> cacheFolders, Map<String, Told> services) {
    Page() {
      this(new HashSet<>(), new LinkedHashMap<>());
    }
  }

  private final Path folder;
  private final Map<ApplicationId, Page> pages = new HashMap<>();

  /** Reads the pages of the live applications, and deletes the others. */
  ApplicationJournal(Path folder, Set<ApplicationId> live) {
    this.folder = folder;
    Set<String> stale = new HashSet<>(FileTrees.names(folder));
    for (ApplicationId id : live) {
      if (stale.remove(id.toString())) {
        pages.put(id, read(FORMAT.readLines(file(id))));
      }
    }
    stale.forEach(name -> FileTrees.delete(folder.resolve(name)));
  }

  Map<ApplicationId, Page> pages() {
    return pages;
  }

  Set<String> services(ApplicationId id) {
    Page page = pages.get(id);
    return page == null ? Set.of() : page.services().keySet();
  }

  void noteFolder(ApplicationId id, String name) {
    if (page(id).cacheFolders().add(name)) {
      append(id, "folder " + name);
    }
  }

  void noteService(ApplicationId id, String service, Told told) {
    if (!told.equals(page(id).services().put(service, told))) {
      String user = Base64.getEncoder().encodeToString(told.user().getBytes(UTF_8));
      append(id, "service " + service + " " + user + " " + told.data());
    }
  }

  void remove(ApplicationId id) {
    if (pages.remove(id) != null) {
      FileTrees.delete(file(id));
    }
  }

  private Page page(ApplicationId id) {
    return pages.computeIfAbsent(id, unused -> new Page());
  }

  private Path file(ApplicationId id) {
    return folder.resolve(id.toString());
  }

  /** The closing dot shows that a line is whole, and the opening break ends one that is not. */
  private void append(ApplicationId id, String line) {
    try {
      boolean fresh = file(id).toFile().length() < FORMAT.header().length();
      if (fresh) {
        FileTrees.setMode(Files.createDirectories(folder), "rwx------");
        Files.writeString(file(id), FORMAT.header());
      }
      Files.writeString(file(id), "\n" + line + " .", StandardOpenOption.APPEND);
    } catch (IOException e) {
      log.warn("{} may not survive a restart: {}", id, Diagnostics.describe(e));
    }
  }

  private static Page read(List<String> lines) {
    Page page = new Page();
    for (String line : lines) {
      String[] fields = line.split(" ", -1);
      if (line.matches("folder \\S+ \\.")) {
        page.cacheFolders().add(fields[1]);
      } else if (line.matches("service \\w+ \\S* \\S* \\.")) {
        try {
          Base64.getDecoder().decode(fields[3]);
          String user = new String(Base64.getDecoder().decode(fields[2]), UTF_8);
          page.services().put(fields[1], new Told(user, fields[3]));
        } catch (IllegalArgumentException e) {
          log.warn("Passing over a damaged record of the service {}", fields[1]);
        }
      }
    }
    return page;
  }
}
