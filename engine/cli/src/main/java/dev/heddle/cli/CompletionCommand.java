package dev.heddle.cli;

import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
    description = "Prints a script that completes commands and options in bash and zsh.",
    footer = "%nExample:%n  source <(heddle completion)")
final class CompletionCommand extends Subcommand {
  static final String NAME = "completion";

  @Override
  void run() {
    console()
        .out
        .print(AutoComplete.bash("heddle", Objects.requireNonNull(spec).root().commandLine()));
  }
}
