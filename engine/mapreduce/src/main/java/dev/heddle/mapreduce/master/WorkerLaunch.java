package dev.heddle.mapreduce.master;

import dev.heddle.client.MasterClient;
import dev.heddle.mapreduce.job.JavaOptions;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.link.Node;
import dev.heddle.mapreduce.link.Ticket;
import dev.heddle.mapreduce.worker.Worker;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a node starts a worker.
 *
 * @param supplies the job's files, and in its command the JVM options that the client adds
 * @param service the shuffle's; empty for a job without reducers
 */
record WorkerLaunch(JobSpec job, LaunchContext supplies, String service) {
  private static final List<String> TUNING =
      List.of(
          // Records make no garbage, so a small heap leaves the container to the buffers.
          "-XX:MaxNewSize=32m",
          "-XX:MinHeapFreeRatio=10",
          // The compiler otherwise spends a third of a short job on copies of the sort's loops.
          "-XX:MaxRecursiveInlineLevel=0",
          "-XX:InlineSmallCode=1000");

  LaunchContext of(WorkerRecord worker) {
    List<String> tuning = new ArrayList<>(TUNING);
    tuning.addAll(supplies.command());
    List<String> command =
        JavaOptions.complete(
            tuning, worker.phase.javaOptions(), worker.container.resource().memoryMb());
    LaunchContext.Builder launch =
        supplies.toBuilder()
            .launcher(MasterClient.javaLauncher())
            .command(Stream.concat(command.stream(), Stream.of(Worker.class.getName())).toList())
            .environment(JavaOptions.environment())
            // Huge pages, for the buffers that a sort reads at random.
            .environment("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")
            .secretFile(JobSpec.FILE, job.encode())
            .secretFile(Ticket.FILE, worker.ticket.encode());
    if (!service.isEmpty()) {
      launch.serviceData(service, HexFormat.of().parseHex(job.secret()));
    }
    return launch.build();
  }

  Node node(MasterClient master, NodeId id) {
    return new Node(
        id.toString(),
        id.host(),
        master.nodes().serviceMetadata(id).getOrDefault(service, new byte[0]));
  }
}
