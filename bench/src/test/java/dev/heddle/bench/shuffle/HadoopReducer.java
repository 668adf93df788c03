package dev.heddle.bench.shuffle;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.AMFeedback;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.util.Progress;

/** The shuffle phase of one of Hadoop's reducers, under a master that the test plays. */
final class HadoopReducer implements AutoCloseable {
  private final List<TaskCompletionEvent> events = new CopyOnWriteArrayList<>();
  private final TaskStatus status;
  private final FutureTask<List<String>> keys;

  HadoopReducer(
      ShuffleConsumerPlugin<Text, Text> consumer,
      JobConf conf,
      CompressionCodec codec,
      String id,
      byte[] secret)
      throws Exception {
    TaskAttemptID attempt = TaskAttemptID.forName(id);
    ReduceTask task =
        new ReduceTask("job.xml", attempt, attempt.getTaskID().getId(), conf.getNumMapTasks(), 1);
    task.setShuffleSecret(JobTokenSecretManager.createSecretKey(secret));
    var field = org.apache.hadoop.mapred.Task.class.getDeclaredField("taskStatus");
    field.setAccessible(true);
    status = (TaskStatus) ((TaskStatus) field.get(task)).clone();
    MROutputFiles files = new MROutputFiles();
    files.setConf(conf);
    Counters.Counter counter = new Counters().findCounter("test", "any");
    consumer.init(
        new ShuffleConsumerPlugin.Context<>(
            attempt,
            conf,
            FileSystem.getLocal(conf),
            master(),
            new LocalDirAllocator("mapreduce.cluster.local.dir"),
            reporter(),
            codec,
            null,
            null,
            counter,
            counter,
            counter,
            counter,
            new Counters().findCounter("test", "failed"),
            counter,
            status,
            new Progress(),
            new Progress(),
            task,
            files,
            null));
    keys = new FutureTask<>(() -> read(consumer.run()));
    Thread thread = new Thread(keys, "reducer");
    thread.setDaemon(true);
    thread.start();
  }

  HadoopReducer told(String map, TaskCompletionEvent.Status outcome, int port) {
    events.add(
        new TaskCompletionEvent(
            events.size(),
            TaskAttemptID.forName(map),
            0,
            true,
            outcome,
            "http://127.0.0.1:" + port));
    return this;
  }

  List<String> reported() {
    return Stream.of(status.getFetchFailedMaps().toArray()).map(Object::toString).toList();
  }

  List<String> keys() throws Exception {
    return keys.get();
  }

  @Override
  public void close() {
    keys.cancel(true);
  }

  private Reporter reporter() {
    return (Reporter)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Reporter.class},
            (self, method, arguments) ->
                method.getName().equals("getCounter")
                    ? new Counters().findCounter("test", "any")
                    : method.invoke(Reporter.NULL, arguments));
  }

  private TaskUmbilicalProtocol master() {
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TaskUmbilicalProtocol.class},
            (self, method, arguments) -> {
              if (method.getName().equals("statusUpdate")) {
                AMFeedback feedback = new AMFeedback();
                feedback.setTaskFound(true);
                return feedback;
              }
              return new MapTaskCompletionEventsUpdate(
                  events.stream().skip((int) arguments[1]).toArray(TaskCompletionEvent[]::new),
                  false);
            });
  }

  private static List<String> read(RawKeyValueIterator records) throws IOException {
    List<String> keys = new ArrayList<>();
    while (records.next()) {
      keys.add(Text.readString(records.getKey()));
    }
    records.close();
    return keys;
  }
}
