package dev.heddle.shuffle.hadoop;

import dev.heddle.shuffle.HadoopOutputService;
import dev.heddle.shuffle.format.Wire;
import dev.heddle.shuffle.serve.Layout;
import dev.heddle.shuffle.serve.ServerSettings;
import dev.heddle.shuffle.serve.ShuffleServer;
import dev.heddle.shuffle.serve.UserFolder;
import dev.heddle.spi.PluginSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataInputByteBuffer;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.jspecify.annotations.Nullable;

/**
 * Heddle's shuffle server in Hadoop's NodeManager, as the class of {@code mapreduce_shuffle}. It
 * serves Hadoop's own reducers as well as {@link HeddleShuffleConsumer}.
 */
public final class HeddleShuffleHandler extends AuxiliaryService {
  private static final String HADOOPS_PORT = "13562";

  private @Nullable ShuffleServer server;
  private @Nullable SavedJobs saved;
  private List<Path> userCaches = List.of();
  private volatile int port;

  public HeddleShuffleHandler() {
    super(HadoopOutputService.NAME);
  }

  @Override
  protected void serviceStart() throws IOException {
    Configuration conf = new Configuration(getConfig());
    conf.setIfUnset(HadoopOutputService.PORT, HADOOPS_PORT);
    userCaches =
        Stream.of(conf.getTrimmedStrings(YarnConfiguration.NM_LOCAL_DIRS))
            .map(folder -> local(new org.apache.hadoop.fs.Path(folder)).resolve("usercache"))
            .toList();
    PluginSettings settings = key -> Optional.ofNullable(conf.getTrimmed(key));
    server =
        new ShuffleServer(
            Layout.HADOOP, ServerSettings.read(settings, HadoopOutputService.PORT, Layout.HADOOP));
    Path state = null;
    if (getRecoveryPath() != null) {
      state = Files.createDirectories(local(getRecoveryPath()).resolve("heddle"));
      saved = new SavedJobs(state.resolve("jobs"));
      saved.load().forEach(this::serve);
    }
    port = server.listen(address(conf), state);
  }

  @Override
  public void initializeApplication(ApplicationInitializationContext context) {
    try {
      DataInputByteBuffer in = new DataInputByteBuffer();
      in.reset(context.getApplicationDataForService().duplicate());
      Token<?> token = new Token<>();
      token.readFields(in);
      SavedJobs.Job job =
          new SavedJobs.Job(
              context.getApplicationId().toString(), context.getUser(), token.getPassword());
      serve(job);
      if (saved != null) {
        saved.save(job);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot take on " + context.getApplicationId(), e);
    }
  }

  @Override
  public void stopApplication(ApplicationTerminationContext context) {
    String application = context.getApplicationId().toString();
    Objects.requireNonNull(server).remove(application);
    try {
      if (saved != null) {
        saved.delete(application);
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot forget " + application, e);
    }
  }

  @Override
  public ByteBuffer getMetaData() {
    return ByteBuffer.wrap(Wire.metadata(port));
  }

  @Override
  protected void serviceStop() {
    if (server != null) {
      server.close();
    }
  }

  private void serve(SavedJobs.Job job) {
    List<String> steps = List.of(job.user(), "appcache", job.application());
    List<UserFolder> folders =
        userCaches.stream().map(top -> new UserFolder(top, steps, job.user())).toList();
    Objects.requireNonNull(server).add(job.application(), job.secret(), folders);
  }

  /** Where the NodeManager itself listens. */
  private static InetAddress address(Configuration conf) throws IOException {
    String host = conf.getTrimmed(YarnConfiguration.NM_BIND_HOST, "");
    if (host.isEmpty()) {
      String own =
          conf.getTrimmed(YarnConfiguration.NM_ADDRESS, YarnConfiguration.DEFAULT_NM_ADDRESS);
      host = NetUtils.createSocketAddr(own, 0).getHostString();
    }
    return InetAddress.getByName(host);
  }

  private static Path local(org.apache.hadoop.fs.Path path) {
    return Path.of(path.toUri().getPath());
  }
}
