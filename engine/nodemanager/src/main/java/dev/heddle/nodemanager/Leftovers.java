package dev.heddle.nodemanager;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals with the containers that a NodeManager left when it died. */
final class Leftovers {
  private static final Logger log = LoggerFactory.getLogger(Leftovers.class);
  private static final int CGROUP_TRIES = 200;

  /** A container that the node can take over, whether or not it still runs. */
  record Survivor(Launch launch, SupervisorRecord record) {}

  private Leftovers() {}

  /** Kills only those that this node cannot answer for, as after a change of name or secret. */
  static List<Survivor> recover(NodeFolders folders, Reaper reaper, NodeId node, ClusterKeys keys) {
    List<Survivor> survivors = new ArrayList<>();
    List<SupervisorRecord> foreign = new ArrayList<>();
    for (SupervisorRecord record : read(folders)) {
      try {
        Launch launch = record.launch(keys);
        if (launch.token().nodeId().equals(node) && !record.tag().isEmpty()) {
          survivors.add(new Survivor(launch, record));
          continue;
        }
      } catch (HeddleException | IllegalArgumentException e) {
        log.debug("Cannot adopt {}: {}", record.file(), e.getMessage());
      }
      foreign.add(record);
    }
    kill(foreign, reaper);
    if (!survivors.isEmpty()) {
      log.info("Adopting {} containers that an earlier NodeManager left", survivors.size());
    }
    return survivors;
  }

  /** Kills them all and deletes their files, but not their logs. Returns how many there were. */
  static int remove(NodeFolders folders, Reaper reaper, Clock clock) {
    int count = kill(read(folders), reaper);
    FileTrees.names(folders.records())
        .forEach(name -> FileTrees.delete(folders.records().resolve(name)));
    folders.applicationsWithFiles().forEach(id -> Janitor.removeApplication(folders, id, clock));
    return count;
  }

  /** All are read first, so that a record which is refused leaves everything as it was. */
  private static List<SupervisorRecord> read(NodeFolders folders) {
    return FileTrees.names(folders.records()).stream()
        .filter(name -> name.endsWith(NodeFolders.RECORD_SUFFIX))
        .map(name -> SupervisorRecord.read(folders.records().resolve(name)))
        .toList();
  }

  private static int kill(List<SupervisorRecord> records, Reaper reaper) {
    List<ProcessTree> trees =
        records.stream()
            .filter(record -> !record.tag().isEmpty() && !record.hasEnded())
            .map(ProcessTree::recorded)
            .toList();
    trees.forEach(reaper::end);
    trees.forEach(tree -> tree.gone().join());
    if (!trees.isEmpty()) {
      log.info("Ended {} containers that an earlier NodeManager left", trees.size());
    }
    for (SupervisorRecord record : records) {
      Cgroup cgroup = record.cgroup();
      for (int tries = 0; cgroup != null && !cgroup.remove() && tries < CGROUP_TRIES; tries++) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      }
      String name = record.file().getFileName().toString();
      FileTrees.delete(
          record
              .file()
              .resolveSibling(name.replace(NodeFolders.RECORD_SUFFIX, NodeFolders.SCRIPT_SUFFIX)));
      FileTrees.delete(record.file());
    }
    return trees.size();
  }
}
