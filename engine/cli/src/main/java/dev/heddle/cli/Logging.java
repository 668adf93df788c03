package dev.heddle.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import dev.heddle.config.Printable;
import java.time.Instant;
import org.slf4j.Logger;

/**
 * Sends the log to stderr. It is set up in code because Logback's XML and pattern machinery takes
 * longer to load than a short command takes to run.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static volatile Level level = Level.ERROR;

  /** Call this before the first logger is made. Other commands log only errors. */
  static void forDaemon() {
    level = Level.INFO;
  }

  @Override
  public ExecutionStatus configure(LoggerContext loggers) {
    if (System.getProperty("logback.configurationFile") != null) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    Level chosen = Level.toLevel(System.getenv("HEDDLE_LOG"), level);
    StandardError appender = new StandardError();
    appender.setContext(loggers);
    appender.start();
    var root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(chosen.isGreaterOrEqual(Level.WARN) ? chosen : Level.WARN);
    root.addAppender(appender);
    loggers.getLogger("dev.heddle").setLevel(chosen);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  private static final class StandardError extends AppenderBase<ILoggingEvent> {
    @Override
    protected void append(ILoggingEvent event) {
      String logger = event.getLoggerName();
      StringBuilder line = new StringBuilder();
      line.append(Instant.ofEpochMilli(event.getTimeStamp())).append(' ').append(event.getLevel());
      line.append(' ').append(logger, logger.lastIndexOf('.') + 1, logger.length()).append(": ");
      line.append(Printable.line(String.valueOf(event.getFormattedMessage()))).append('\n');
      if (event.getThrowableProxy() != null) {
        line.append(ThrowableProxyUtil.asString(event.getThrowableProxy()));
      }
      System.err.print(line);
    }
  }
}
