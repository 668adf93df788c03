package dev.heddle.cli;

import dev.heddle.config.ConfigException;
import dev.heddle.protocol.HeddleException;
import dev.heddle.runtime.StartException;
import dev.heddle.simulator.ReplayException;
import dev.heddle.transport.TransportException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.IExecutionExceptionHandler;
import picocli.CommandLine.IParameterExceptionHandler;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever went wrong into one line and an exit status. */
final class ErrorReporter implements IParameterExceptionHandler, IExecutionExceptionHandler {
  private final Console console;
  private final Teardown teardown;

  ErrorReporter(Console console, Teardown teardown) {
    this.console = console;
    this.teardown = teardown;
  }

  @Override
  public int handleParseException(ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    String problem = String.valueOf(e.getMessage());
    if (!command.getSubcommands().isEmpty()) {
      String choices = String.join(", ", command.getSubcommands().keySet());
      if (e instanceof UnmatchedArgumentException unmatched && !unmatched.isUnknownOption()) {
        problem = "'" + unmatched.getUnmatched().get(0) + "' is not one of the commands " + choices;
      } else if (problem.equals("Missing required subcommand")) {
        problem = "name one of the commands " + choices;
      }
    }
    console.note(problem + "; see '" + command.getCommandSpec().qualifiedName() + " --help'");
    return Failure.BAD_INPUT;
  }

  @Override
  public int handleExecutionException(Exception e, CommandLine command, ParseResult parsed) {
    LoggerFactory.getLogger(ErrorReporter.class).debug("The command failed", e);
    Failure failure = explain(e);
    String message = String.valueOf(failure.getMessage());
    if (!message.isEmpty() && !teardown.wasSignalled()) {
      console.note(message);
    }
    return failure.status;
  }

  private static Failure explain(Exception e) {
    String message = String.valueOf(e.getMessage());
    if (e instanceof Failure failure) {
      return failure;
    }
    if (e instanceof ConfigException || e instanceof ReplayException) {
      return Failure.badInput(message);
    }
    if (e instanceof StartException || e instanceof TransportException) {
      return Failure.of(message);
    }
    if (e instanceof HeddleException refusal) {
      return switch (refusal.kind()) {
        case INVALID, NOT_FOUND, TOO_LARGE, UNAUTHORIZED, FORBIDDEN -> Failure.badInput(message);
        case UNREACHABLE ->
            Failure.of(message + "; start it, or point --conf at a running cluster's settings");
        default -> Failure.of(message);
      };
    }
    return Failure.of("unexpected " + e + "; set HEDDLE_LOG=debug to see where");
  }
}
