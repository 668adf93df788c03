package dev.heddle.nodemanager;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.Plugins;
import dev.heddle.config.Printable;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.HadoopLaunch;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Works out a container's variables and command line. */
final class Environment {
  private static final Pattern REFERENCE = Pattern.compile("\\{\\{(\\w+)}}");
  private static final int MAX_EXPANDED_LENGTH = 4 << 20;

  private final Map<String, String> inherited = new LinkedHashMap<>();
  private final Map<String, String> fixed = new LinkedHashMap<>();
  private final String relay;

  Environment(
      NodeId node, InetSocketAddress relay, List<String> whitelist, Map<String, String> own) {
    InetAddress relayHost =
        relay.getAddress().isAnyLocalAddress()
            ? InetAddress.getLoopbackAddress()
            : relay.getAddress();
    this.relay = new Address(relayHost.getHostAddress(), relay.getPort()).toString();
    inherited.put("PATH", Supervisor.DEFAULT_PATH);
    for (String name : whitelist) {
      String value = own.get(name);
      if (value != null && !name.startsWith("HEDDLE_")) {
        inherited.put(name, value);
      }
    }
    fixed.put(ContainerEnvironment.NM_HOST, node.host());
    fixed.put(ContainerEnvironment.NM_PORT, Integer.toString(node.port()));
    fixed.put(ContainerEnvironment.NM_HTTP_PORT, Integer.toString(node.port()));
    fixed.put(
        ContainerEnvironment.JAVA,
        Path.of(System.getProperty("java.home"), "bin", "java").toString());
    List<Path> classPath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toAbsolutePath());
    }
    fixed.put(ContainerEnvironment.CLASSPATH, join(File.pathSeparator, classPath));
  }

  /** Tells containers where the node's plugins are, for those that host some themselves. */
  void announcePlugins(Config config) {
    try {
      Plugins.folder(config)
          .ifPresent(
              folder ->
                  fixed.put(ContainerEnvironment.PLUGINS, folder.toAbsolutePath().toString()));
    } catch (ConfigException e) {
      LoggerFactory.getLogger(Environment.class).warn("{}", e.getMessage());
    }
  }

  Map<String, String> variables(
      Launch launch, Path workingFolder, Path logFolder, List<Path> localFolders) {
    ContainerToken token = launch.token();
    Map<String, String> variables = new LinkedHashMap<>(inherited);
    variables.put(ContainerEnvironment.USER, token.user().replace("\0", ""));
    if (!HadoopLaunch.is(launch.context())) {
      variables.putAll(launch.context().environment());
    }
    variables.remove(ProcessTable.TAG_VARIABLE);
    variables.putAll(fixed);
    variables.putAll(launch.supplies().variables());
    variables.put(ContainerEnvironment.CONTAINER_ID, token.containerId().toString());
    variables.put(ContainerEnvironment.PWD, workingFolder.toString());
    variables.put(ContainerEnvironment.LOG_DIRS, logFolder.toString());
    variables.put(ContainerEnvironment.LOCAL_DIRS, join(",", localFolders));
    if (token.master()) {
      variables.put(ContainerEnvironment.RELAY, relay);
    }
    if (launch.context().secretFiles().containsKey(ContainerEnvironment.CREDENTIAL_FILE_NAME)) {
      variables.put(
          ContainerEnvironment.CREDENTIAL_FILE,
          workingFolder.resolve(ContainerEnvironment.CREDENTIAL_FILE_NAME).toString());
    }
    return variables;
  }

  /** The launcher's arguments with their references expanded, then the command's as they are. */
  static List<String> commandLine(LaunchContext context, Map<String, String> variables)
      throws LaunchException {
    List<String> arguments = new ArrayList<>();
    long length = 0;
    for (String template : context.launcher()) {
      StringBuilder argument = new StringBuilder();
      Matcher reference = REFERENCE.matcher(template);
      while (reference.find()) {
        String value = variables.get(reference.group(1));
        if (value == null) {
          throw new LaunchException(
              "The launcher refers to "
                  + Printable.quote(reference.group())
                  + ", which is not set.");
        }
        length += value.length();
        if (length > MAX_EXPANDED_LENGTH) {
          throw new LaunchException("The launcher's arguments expand to more than 4 MiB.");
        }
        reference.appendReplacement(argument, Matcher.quoteReplacement(value));
      }
      arguments.add(reference.appendTail(argument).toString());
    }
    arguments.addAll(context.command());
    return arguments;
  }

  private static String join(String separator, List<Path> paths) {
    StringJoiner joined = new StringJoiner(separator);
    paths.forEach(path -> joined.add(path.toString()));
    return joined.toString();
  }
}
