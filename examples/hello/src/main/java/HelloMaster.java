import dev.heddle.client.Allocation;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import java.time.Duration;

/** An ApplicationMaster that has a number of containers each say hello. */
public final class HelloMaster {
  public static void main(String[] args) throws InterruptedException {
    int wanted = Integer.parseInt(args[0]);
    try (MasterClient master = MasterClient.fromEnvironment()) {
      master.register();
      master.request(ResourceRequest.of(Resource.of(256, 1), wanted));

      int ended = 0;
      int failed = 0;
      while (ended < wanted) {
        // Returns as soon as there is news. Heartbeats go on in the background.
        Allocation news = master.allocate(Duration.ofMinutes(1));
        for (Container container : news.granted()) {
          master.nodes().start(container, LaunchContext.of("echo", "Hello from " + container.id()));
        }
        for (ContainerStatus status : news.completed()) {
          ended++;
          failed += status.exitStatus() == 0 ? 0 : 1;
        }
        master.progress((float) ended / wanted);
      }
      master.finish(
          failed == 0 ? FinalStatus.SUCCEEDED : FinalStatus.FAILED,
          (wanted - failed) + " of " + wanted + " containers said hello");
    }
  }
}
