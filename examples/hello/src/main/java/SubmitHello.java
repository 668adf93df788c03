import dev.heddle.client.ClusterClient;
import dev.heddle.client.MasterClient;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import java.nio.file.Path;

/** Submits HelloMaster and waits for it. The arguments are its jar and a number of containers. */
public final class SubmitHello {
  public static void main(String[] args) throws InterruptedException {
    ClusterClient cluster = ClusterClient.fromEnvironment();
    ApplicationId id = cluster.createApplication().id();
    LaunchContext master =
        LaunchContext.builder()
            .localResource("hello.jar", cluster.stage(id, Path.of(args[0])))
            .launcher(MasterClient.javaLauncher("hello.jar"))
            .command("-Xmx128m", "HelloMaster", args[1])
            .build();

    cluster.submit(
        Submission.builder(id)
            .name("hello")
            .masterResource(Resource.of(256, 1))
            .masterLaunch(master)
            .build());

    ApplicationReport report = cluster.waitFor(id);
    System.out.println(id + " " + report.finalStatus() + ": " + report.diagnostics());
    System.exit(report.finalStatus() == FinalStatus.SUCCEEDED ? 0 : 1);
  }
}
