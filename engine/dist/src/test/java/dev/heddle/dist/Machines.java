package dev.heddle.dist;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Machines on one network, each with its own name, addresses, /etc, /opt and /var/lib. */
final class Machines {
  private static final String PROBE =
      """
      for program in ip nsenter setpriv openssl curl; do hash $program; done
      id daemon; id nobody
      unshare --net --mount --uts --pid --fork sh -ec '
        ip link add name one type veth peer name two
        ip link add name switch type bridge
        mount -t tmpfs tmpfs "$WORLD"
        cd "$WORLD"; mkdir upper work
        mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work overlay /etc'
      """;

  private final Terminal outside;
  private final Process world;
  private final long firstProcess;

  /** Skips the test if they cannot be made. Every machine sees the folder. */
  Machines(Path folder, List<String> names) throws IOException {
    assumeTrue(Release.BY_ROOT, "it takes root to make machines with several users");
    assumeTrue(
        Files.notExists(Path.of("/etc/heddle")) && Files.notExists(Path.of("/opt/heddle")),
        "the machines would inherit the Heddle that is installed here");
    outside = new Terminal(folder);
    outside.variables.put("WORLD", Files.createDirectory(folder.resolve("world")).toString());
    // Making class-data archives would take longer than the commands that they speed up.
    outside.variables.put("XDG_CACHE_HOME", "/proc/none");
    Terminal.Result probe = outside.run(PROBE);
    assumeTrue(probe.status() == 0, "cannot make network namespaces and overlays: " + probe.err());

    Path tools = Release.ROOT.resolve("engine/dist/src/test/resources/machines");
    outside.run("install -d tools; install " + Terminal.quote(tools) + "/* tools").succeeded();
    outside.putOnPath(Path.of("/usr/local/bin"));
    outside.putOnPath(folder.resolve("tools"));
    world =
        outside
            .builder(
                "exec unshare --net --mount --pid --kill-child --mount-proc tools/start "
                    + String.join(" ", names))
            .redirectErrorStream(true)
            .start();
    assertThat(world.inputReader(UTF_8).readLine()).isEqualTo("ready");
    firstProcess = world.children().findFirst().orElseThrow().pid();
  }

  /** Runs a script in the user's home there. */
  Terminal.Result run(String machine, String user, String script) {
    return outside.run(
        "exec nsenter -t %d --pid --mount --net on %s setpriv --reuid=%s --regid=$(id -g %3$s) --clear-groups env -C %4$s HOME=%4$s bash -e -o pipefail -c %5$s"
            .formatted(firstProcess, machine, user, home(user), Terminal.quote(script)));
  }

  static String home(String user) {
    return "/var/lib/homes/" + user;
  }

  /** The logs of every daemon that systemctl has started. */
  String logs(String machine) {
    return run(machine, "root", "tail -n 200 \"$WORLD\"/*/*.log").out();
  }

  /** Ends every process on them. */
  void destroy() throws IOException, InterruptedException {
    world.getOutputStream().close();
    assertThat(world.waitFor(1, TimeUnit.MINUTES)).isTrue();
  }
}
