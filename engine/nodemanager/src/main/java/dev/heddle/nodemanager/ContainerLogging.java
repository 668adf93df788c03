package dev.heddle.nodemanager;

/**
 * The Log4j settings that MapReduce's containers name on their command line. Hadoop ships them only
 * in its NodeManager's jar, and without them a task logs nothing.
 */
final class ContainerLogging {
  static final String FILE = "container-log4j.properties";

  private ContainerLogging() {}

  /** The appenders' names and the system properties are those that MapReduce passes. */
  static String properties() {
    return """
        yarn.app.mapreduce.shuffle.logger=${hadoop.root.logger}
        log4j.rootLogger=${hadoop.root.logger}
        """
        + appenders("", "hadoop.root.logfile", "yarn.app.container.log")
        + appenders(
            "shuffle", "yarn.app.mapreduce.shuffle.logfile", "yarn.app.mapreduce.shuffle.log")
        + toShuffleLog("org.apache.hadoop.mapreduce.task.reduce")
        + toShuffleLog("org.apache.hadoop.mapred.Merger");
  }

  private static String appenders(String prefix, String file, String limits) {
    String plain = "log4j.appender." + prefix + "CLA";
    String rolling = "log4j.appender." + prefix + "CRLA";
    return appender(plain, "ContainerLogAppender", file)
        + appender(rolling, "ContainerRollingLogAppender", file)
        + """
        %1$s.totalLogFileSize=${%3$s.filesize}
        %2$s.maximumFileSize=${%3$s.filesize}
        %2$s.maxBackupIndex=${%3$s.backups}
        """
            .formatted(plain, rolling, limits);
  }

  private static String appender(String key, String type, String file) {
    return """
        %1$s=org.apache.hadoop.yarn.%2$s
        %1$s.containerLogDir=${yarn.app.container.log.dir}
        %1$s.containerLogFile=${%3$s}
        %1$s.layout=org.apache.log4j.PatternLayout
        %1$s.layout.ConversionPattern=%%d{ISO8601} %%p [%%t] %%c: %%m%%n
        """
        .formatted(key, type, file);
  }

  private static String toShuffleLog(String logger) {
    return """
        log4j.logger.%1$s=${yarn.app.mapreduce.shuffle.logger}
        log4j.additivity.%1$s=false
        """
        .formatted(logger);
  }
}
