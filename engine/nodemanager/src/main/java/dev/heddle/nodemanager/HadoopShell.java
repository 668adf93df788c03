package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Runs a launch by Hadoop's conventions. Its variables and command are shell text, which a script
 * puts between double quotes unescaped. A second shell then reads the command, and clients quote
 * for both.
 */
final class HadoopShell {
  private static final String SCRIPT = ".heddle-launch.sh";
  private static final String LOGGING_FOLDER = ".heddle-logging";
  private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern REFERENCE = Pattern.compile("\\$(?:\\{[#!]?)?(\\w+)");

  private static final String ADD_OPENS =
      "--add-opens=java.base/java.lang=ALL-UNNAMED"
          + " --add-exports=java.base/sun.net.dns=ALL-UNNAMED"
          + " --add-exports=java.base/sun.net.util=ALL-UNNAMED";

  /** Hadoop's start scripts give each of these the value of HADOOP_HOME, unless it has its own. */
  private static final List<String> HOMES =
      List.of(
          "HADOOP_HOME",
          "HADOOP_COMMON_HOME",
          "HADOOP_HDFS_HOME",
          "HADOOP_YARN_HOME",
          "HADOOP_MAPRED_HOME");

  /** What a container has unless its launch says otherwise. */
  private final Map<String, String> defaults = new LinkedHashMap<>();

  private final Set<String> replaceable = new HashSet<>(List.of("PATH", "HOME"));
  private final List<String> adminAssignments;

  HadoopShell(Config config, Map<String, String> own) {
    adminAssignments = config.get(NodeSettings.ADMIN_ENV);
    config.get(NodeSettings.ENV_WHITELIST).stream()
        .filter(name -> !name.startsWith("HEDDLE_"))
        .forEach(replaceable::add);
    defaults.put("HOME", "/home/");
    defaults.put("JAVA_HOME", System.getProperty("java.home"));
    defaults.put("MALLOC_ARENA_MAX", own.getOrDefault("MALLOC_ARENA_MAX", "4"));
    // Masters find the scheduler's address in the yarn-site.xml there.
    config.folder().ifPresent(at -> defaults.put("HADOOP_CONF_DIR", "" + at.toAbsolutePath()));
    if (!config.isSet(NodeSettings.ENV_WHITELIST)) {
      for (String name : HOMES) {
        inherit(own, "HADOOP_HOME", name);
        inherit(own, name, name);
      }
      inherit(own, "CLASSPATH_PREPEND_DISTCACHE", "CLASSPATH_PREPEND_DISTCACHE");
      if (config.folder().isEmpty()) {
        inherit(own, "HADOOP_CONF_DIR", "HADOOP_CONF_DIR");
      }
    }
    adminAssignments.forEach(
        text -> references(text).forEachRemaining(name -> inherit(own, name, name)));
  }

  private void inherit(Map<String, String> own, String source, String name) {
    String value = own.get(source);
    if (value != null && !source.startsWith("HEDDLE_")) {
      defaults.put(name, value);
    }
  }

  /**
   * Writes the script, and returns the command that runs it.
   *
   * @param variables the node's, to which this adds those that no shell need read
   */
  List<String> prepare(
      Launch launch, Map<String, String> variables, Path workingFolder, Path logFolder)
      throws IOException {
    variables.put("LOGNAME", variables.getOrDefault(ContainerEnvironment.USER, ""));
    variables.put("LOCAL_USER_DIRS", variables.getOrDefault(ContainerEnvironment.LOCAL_DIRS, ""));
    variables.put(
        "HADOOP_TOKEN_FILE_LOCATION", "" + workingFolder.resolve(HadoopLaunch.TOKEN_FILE));
    Map<String, String> given = new LinkedHashMap<>();
    launch
        .context()
        .environment()
        .forEach(
            (name, value) -> {
              if (name.equals(ProcessTable.TAG_VARIABLE)
                  || (variables.containsKey(name) && !replaceable.contains(name))) {
                return;
              }
              (NAME.matcher(name).matches() ? given : variables)
                  .put(name, expand(value, logFolder));
            });
    defaults.forEach(variables::putIfAbsent);

    StringBuilder script = new StringBuilder("set -o pipefail -e\nexport JVM_PID=\"$$\"\n");
    given.remove("JVM_PID");
    inOrderOfNeed(given).forEach((name, value) -> export(script, name, value));
    for (String assignment : adminAssignments) {
      int equals = assignment.indexOf('=');
      export(script, assignment.substring(0, equals), assignment.substring(equals + 1));
    }
    String command = expand(String.join(" ", launch.context().command()), logFolder);
    if (command.contains(ContainerLogging.FILE) && given.containsKey("CLASSPATH")) {
      // Last on the class path, so that the application's own file wins.
      Path folder = Files.createDirectory(workingFolder.resolve(LOGGING_FOLDER));
      Files.writeString(folder.resolve(ContainerLogging.FILE), ContainerLogging.properties());
      export(script, "CLASSPATH", "$CLASSPATH:$PWD/" + LOGGING_FOLDER);
    }
    script.append("exec /bin/bash -c \"").append(command).append("\"\n");

    if (!Files.exists(workingFolder.resolve("tmp"), LinkOption.NOFOLLOW_LINKS)) {
      Files.createDirectory(workingFolder.resolve("tmp"));
    }
    Files.write(
        workingFolder.resolve(SCRIPT),
        script.toString().getBytes(UTF_8),
        StandardOpenOption.CREATE_NEW);
    return List.of("/bin/bash", SCRIPT);
  }

  private static void export(StringBuilder script, String name, String value) {
    script.append("export ").append(name).append("=\"").append(value).append("\"\n");
  }

  private static String expand(String text, Path logFolder) {
    return text.replace("<LOG_DIR>", logFolder.toString())
        .replace("<CPS>", ":")
        .replace("<ADD_OPENS>", ADD_OPENS)
        .replace("{{", "$")
        .replace("}}", "");
  }

  /** Each variable after those that it refers to. A chain may be long, so it does not recurse. */
  private static Map<String, String> inOrderOfNeed(Map<String, String> variables) {
    record Visit(String name, String value, Iterator<String> needs) {}
    Map<String, String> ordered = new LinkedHashMap<>();
    Set<String> seen = new HashSet<>();
    Deque<Visit> path = new ArrayDeque<>();
    path.push(new Visit("", "", variables.keySet().iterator()));
    while (path.size() > 1 || path.element().needs().hasNext()) {
      Visit visit = path.element();
      if (!visit.needs().hasNext()) {
        ordered.put(path.pop().name(), visit.value());
        continue;
      }
      String name = visit.needs().next();
      if (variables.containsKey(name) && seen.add(name)) {
        String value = Objects.requireNonNull(variables.get(name));
        path.push(new Visit(name, value, references(value)));
      }
    }
    return ordered;
  }

  private static Iterator<String> references(String text) {
    return REFERENCE.matcher(text).results().map(found -> found.group(1)).iterator();
  }
}
