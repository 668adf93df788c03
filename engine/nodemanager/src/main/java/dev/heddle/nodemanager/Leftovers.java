package dev.heddle.nodemanager;

import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Clears away what a NodeManager left when it died. */
final class Leftovers {
  private static final Logger log = LoggerFactory.getLogger(Leftovers.class);

  private Leftovers() {}

  /** Kills its containers and deletes their files, but not their logs. Returns how many it had. */
  static int remove(NodeFolders folders, Reaper reaper, Clock clock) {
    // All are read first, so that a record which is refused leaves everything as it was.
    List<ProcessTree> trees = new ArrayList<>();
    List<String> names = FileTrees.names(folders.records());
    for (String name : names) {
      if (name.endsWith(NodeFolders.RECORD_SUFFIX)) {
        SupervisorRecord record = SupervisorRecord.read(folders.records().resolve(name));
        if (record != null) {
          trees.add(ProcessTree.leftOver(record.tag(), record.pid()));
        }
      }
    }
    trees.forEach(reaper::end);
    trees.forEach(tree -> tree.gone().join());
    if (!trees.isEmpty()) {
      log.info("Ended {} containers that an earlier NodeManager left", trees.size());
    }
    names.forEach(name -> FileTrees.delete(folders.records().resolve(name)));
    folders.applicationsWithFiles().forEach(id -> Janitor.removeApplication(folders, id, clock));
    return trees.size();
  }
}
