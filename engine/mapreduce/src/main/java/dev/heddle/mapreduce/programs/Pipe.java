package dev.heddle.mapreduce.programs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.mapreduce.io.LineReader;
import dev.heddle.mapreduce.io.RecordOutput;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of a streaming job's command, with lines going in and coming out. */
final class Pipe {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int TAIL_BYTES = 2_000;
  private static final Pattern COUNTER =
      Pattern.compile("reporter:counter:([^,]*),(.*),\\s*(-?[0-9]{1,18})\\s*");

  private final String role;
  private final Task task;
  private final Process process;
  private final StringBuilder tail = new StringBuilder();

  /** Writes the command's input. */
  @FunctionalInterface
  interface Feed {
    void into(RecordWriter stdin) throws IOException;
  }

  /** The command has closed its input, as {@code head} does. Its exit status has the last word. */
  private static final class InputClosed extends IOException {
    private static final long serialVersionUID = 1;

    InputClosed(IOException cause) {
      super(cause);
    }
  }

  /** Starts the command that the job's argument of this name holds. */
  Pipe(String role, Map<String, String> variables, Task task) throws IOException {
    this.role = role;
    this.task = task;
    ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", task.work().argument(role));
    builder.environment().putAll(variables);
    process = builder.start();
  }

  /** Returns once the command has succeeded and all its output is written. */
  void run(Feed feed, RecordWriter out) throws IOException, InterruptedException {
    FutureTask<Boolean> feeding = start("stdin", () -> feed(feed));
    FutureTask<Boolean> draining = start("stderr", this::drainErrors);
    try {
      copyOutput(out);
      int status = process.waitFor();
      finish(feeding);
      finish(draining);
      if (status != 0) {
        String words = new String(tail.toString().getBytes(ISO_8859_1), UTF_8).strip();
        throw new IOException(
            "the %s exited with status %d%s"
                .formatted(
                    role,
                    status,
                    words.isEmpty() ? ", and wrote nothing on stderr" : ": " + words));
      }
    } finally {
      kill();
    }
  }

  private void copyOutput(RecordWriter out) throws IOException {
    LineReader line = new LineReader(BUFFER_BYTES, false);
    line.reset(process.getInputStream(), "the " + role + "'s output", 0);
    while (line.next(Long.MAX_VALUE)) {
      byte[] text = line.buffer();
      int end = line.start() + line.length();
      int tab = line.start();
      while (tab < end && text[tab] != '\t') {
        tab++;
      }
      out.write(text, line.start(), tab - line.start(), text, tab, end - tab);
    }
  }

  private boolean feed(Feed feed) throws IOException {
    try (RecordOutput stdin = new RecordOutput(Channels.newChannel(new Stdin()), true)) {
      feed.into(stdin);
      return true;
    } catch (InputClosed e) {
      return false;
    } catch (IOException | RuntimeException | Error e) {
      kill();
      throw e;
    }
  }

  /** Copies stderr to the container's, keeps its end, and takes the counters out of it. */
  private boolean drainErrors() throws IOException {
    InputStream errors = process.getErrorStream();
    byte[] chunk = new byte[8 << 10];
    StringBuilder line = new StringBuilder();
    for (int count; (count = errors.read(chunk)) >= 0; ) {
      System.err.write(chunk, 0, count);
      task.advance(0);
      for (int i = 0; i < count; i++) {
        line.append((char) (chunk[i] & 0xff));
        if (chunk[i] == '\n' || line.length() == TAIL_BYTES) {
          note(line.toString());
          line.setLength(0);
        }
      }
    }
    note(line.toString());
    return true;
  }

  private void note(String line) {
    Matcher counter = COUNTER.matcher(line);
    if (line.startsWith("reporter:counter:") && counter.matches()) {
      String name = counter.group(1) + "." + counter.group(2);
      task.count(new String(name.getBytes(ISO_8859_1), UTF_8), Long.parseLong(counter.group(3)));
    } else if (!line.startsWith("reporter:status:")) {
      tail.append(line).delete(0, Math.max(0, tail.length() - TAIL_BYTES));
    }
  }

  private void kill() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      // Unlike the process itself, its handle leaves the streams to their readers.
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private FutureTask<Boolean> start(String stream, Callable<Boolean> work) {
    FutureTask<Boolean> future = new FutureTask<>(work);
    Thread thread = new Thread(future, "heddle-" + role + "-" + stream);
    thread.setDaemon(true);
    thread.start();
    return future;
  }

  private static void finish(FutureTask<Boolean> future) throws IOException, InterruptedException {
    try {
      future.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw cause;
      }
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IOException(String.valueOf(e.getCause()), e);
    }
  }

  /** Tells a failure to write to the command from a failure to read the input. */
  private final class Stdin extends OutputStream {
    private final OutputStream pipe = process.getOutputStream();

    @Override
    public void write(int value) throws InputClosed {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws InputClosed {
      try {
        pipe.write(bytes, offset, length);
        task.advance(0);
      } catch (IOException e) {
        throw new InputClosed(e);
      }
    }

    @Override
    public void close() throws InputClosed {
      try {
        pipe.close();
      } catch (IOException e) {
        throw new InputClosed(e);
      }
    }
  }
}
