package dev.heddle.cli;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The option of {@code run} and {@code mr stream} that sets the programs' variables. */
final class VariableOptions {
  @Option(
      names = "--env",
      paramLabel = "NAME[=VALUE]",
      description = "Set a variable. Without a value, pass on this shell's.")
  List<String> variables = new ArrayList<>();

  Map<String, String> values() {
    Map<String, String> values = new LinkedHashMap<>();
    for (String variable : variables) {
      int equals = variable.indexOf('=');
      String name = equals < 0 ? variable : variable.substring(0, equals);
      if (name.isEmpty()) {
        throw Failure.badInput("--env needs a name; give it as NAME=VALUE");
      }
      String value = equals < 0 ? System.getenv(name) : variable.substring(equals + 1);
      if (value == null) {
        throw Failure.badInput("--env " + name + " is not set here; give it as " + name + "=VALUE");
      }
      values.put(name, JobOptions.requireText(value));
    }
    return values;
  }
}
