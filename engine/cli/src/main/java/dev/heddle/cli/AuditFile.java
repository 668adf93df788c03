package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import dev.heddle.config.Config;
import dev.heddle.config.Printable;
import dev.heddle.config.SecuritySettings;
import dev.heddle.runtime.Audit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.slf4j.LoggerFactory;

/** Sends a daemon's audit log to files of its own, if a folder is set. */
final class AuditFile {
  private static final FileSize FILE_SIZE = new FileSize(64 << 20);
  private static final int OLD_FILES = 15;

  private AuditFile() {}

  /**
   * @param daemon tells this one from the others that share the folder
   */
  static void open(Config config, String daemon) {
    Path folder = config.get(SecuritySettings.AUDIT_DIR).orElse(null);
    if (folder == null) {
      return;
    }
    Path file = folder.resolve(daemon + ".log");
    try {
      Files.createDirectories(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw config.invalid(
          SecuritySettings.AUDIT_DIR.key(), "cannot be used: " + Printable.reason(e));
    }
    Logger logger = (Logger) LoggerFactory.getLogger(Audit.class);
    RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
    appender.setContext(logger.getLoggerContext());
    appender.setFile(file.toString());
    PatternLayoutEncoder encoder = new PatternLayoutEncoder();
    encoder.setContext(logger.getLoggerContext());
    encoder.setCharset(UTF_8);
    encoder.setPattern("%msg%n");
    encoder.start();
    FixedWindowRollingPolicy window = new FixedWindowRollingPolicy();
    window.setContext(logger.getLoggerContext());
    window.setParent(appender);
    window.setFileNamePattern(file.toString().replaceAll("[%()]", "\\\\$0") + ".%i");
    window.setMaxIndex(OLD_FILES);
    window.start();
    SizeBasedTriggeringPolicy<ILoggingEvent> trigger = new SizeBasedTriggeringPolicy<>();
    trigger.setContext(logger.getLoggerContext());
    trigger.setMaxFileSize(FILE_SIZE);
    trigger.start();
    appender.setEncoder(encoder);
    appender.setRollingPolicy(window);
    appender.setTriggeringPolicy(trigger);
    appender.start();
    logger.addAppender(appender);
    logger.setAdditive(false);
    logger.setLevel(Level.INFO);
  }
}
