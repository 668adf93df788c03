package dev.heddle.hadoop.node;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.PrivilegedExceptionAction;
import java.util.Objects;
import org.apache.hadoop.security.UserGroupInformation;

/** Runs Hadoop's file systems in a user's name, on any of the node's threads. */
final class AsUser {
  private AsUser() {}

  /** Whatever goes wrong comes out as one line, and is the work's failure and not the node's. */
  static <T> T run(UserGroupInformation user, PrivilegedExceptionAction<T> work)
      throws IOException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(AsUser.class.getClassLoader());
    try {
      return user.doAs(work);
    } catch (InterruptedException e) {
      thread.interrupt();
      throw new InterruptedIOException();
    } catch (IOException e) {
      throw new IOException(firstLine(Objects.toString(e.getMessage(), e.toString())), e);
    } catch (RuntimeException | LinkageError e) {
      throw new IOException(firstLine(e.toString()), e);
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** A server's refusal comes with its stack trace. */
  private static String firstLine(String message) {
    return message.lines().findFirst().orElse("");
  }
}
