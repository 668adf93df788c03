package dev.heddle.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.cli.Sandbox.Command;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs {@code heddle mr} in a sandbox, and reads what it writes. */
abstract class MapReduceTestBase extends SandboxTestBase {
  /** The words of {@code line} are split at spaces, and each of {@code more} is one argument. */
  final Command mr(String line, String... more) {
    String[] arguments =
        Stream.concat(Stream.of(("mr " + line).split(" ")), Stream.of(more)).toArray(String[]::new);
    return Files.exists(box.cluster) ? box.onCluster(arguments) : box.heddle(arguments);
  }

  final String shell(String script) {
    return box.start(List.of("env", "LC_ALL=C", "bash", "-euo", "pipefail", "-c", script))
        .exits(0)
        .out();
  }

  static long counter(Command job, String name) {
    return job.lines().stream()
        .filter(line -> line.startsWith(name + " "))
        .mapToLong(line -> Long.parseLong(line.substring(name.length()).strip()))
        .sum();
  }

  /** Nothing is left beside the output, and nothing but its parts and its mark in it. */
  final void assertWhole(String output, int parts) {
    List<String> expected = new ArrayList<>(List.of("_SUCCESS"));
    IntStream.range(0, parts).forEach(part -> expected.add("part-r-%05d".formatted(part)));
    assertThat(Sandbox.names(box.folder.resolve(output)))
        .containsExactlyInAnyOrderElementsOf(expected);
    assertNothingIsStaged();
  }

  final void assertNothingIsStaged() {
    assertThat(Sandbox.names(box.folder)).noneMatch(name -> name.startsWith("."));
  }
}
