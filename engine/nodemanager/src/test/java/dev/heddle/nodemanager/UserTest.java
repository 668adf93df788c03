package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.LocalResource;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.ClusterKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UserTest extends NodeFixture {
  @BeforeEach
  void changeUser() throws IOException {
    settings.remove(ContainerSettings.RUN_AS_SUBMITTER.key());
    settings.put(ContainerSettings.LEAST_RETRY_INTERVAL.key(), "0");
    Files.setPosixFilePermissions(folder, NodeFolders.PASSABLE);
    user = "nobody";
  }

  @Test
  void withoutASecretTheNodeSaysThatItRunsContainersAsItself() {
    Accounts accounts = new Accounts(config(), ClusterKeys.withoutSecret());
    assertThat(accounts.changeUser()).isFalse();
    assertThat(accounts.description())
        .contains("the NodeManager's own user, " + System.getProperty("user.name"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "off"})
  void aRootNodeRunsContainersAsTheirSubmitter(String cgroups) throws InterruptedException {
    settings.put(ContainerSettings.CGROUPS.key(), cgroups);
    startAsRoot();
    LaunchContext launch =
        shell(
                "id -un; cat - a/secret; touch made ../shared $LOG_DIRS/own.log || exit;"
                    + " ls ../../../state 2>/dev/null || echo ' shut out'")
            .toBuilder()
            .secretFile("a/secret", new byte[] {'s'})
            .build();
    assertThat(output(launch)).isEqualTo("nobody\ns shut out\n");

    ContainerId id = start(shell(StopTest.SCATTER + "sleep 300"));
    List<Long> pids = pids(id, 5);
    manager.finish(APP);
    end(id);
    assertThat(pids).noneMatch(NodeFixture::isAlive);
    await().until(() -> workingFiles().isEmpty());
  }

  @Test
  void filesAreReadAsTheUserAndCachedForThatUserAlone() throws InterruptedException, IOException {
    startAsRoot();
    Path jar = Files.write(folder.resolve("a.jar"), UnpackerTest.zip("entry"));
    FileTrees.setMode(jar, "rw-r--r--");
    LaunchContext launch =
        shell("cat a/entry; test -s copy && stat -c ' %U %a' \"$(dirname \"$(readlink a)\")\"")
            .toBuilder()
            .localResource("a", LocalResource.file(jar).unpacked())
            .localResource("copy", LocalResource.file(jar))
            .build();
    assertThat(output(launch)).isEqualTo("entry nobody 700\n");

    Path roots = Files.writeString(folder.resolve("root's"), "hush");
    FileTrees.setMode(roots, "rw-------");
    ContainerId id =
        start(launch.toBuilder().localResource("f", LocalResource.file(roots)).build());
    assertThat(end(id).diagnostics()).contains("the user cannot read it: Permission denied");
  }

  @Test
  void aLogThatIsSwappedForALinkIsNotWrittenAsRoot() throws InterruptedException, IOException {
    startAsRoot();
    Path roots = Files.writeString(folder.resolve("root's"), "");
    ContainerId id =
        start(
            shell("echo run; ln -sf \"" + roots + "\" $LOG_DIRS/stdout; exit 1").toBuilder()
                .retryPolicy(RetryPolicy.always(1, Duration.ZERO))
                .build());
    assertThat(end(id).diagnostics()).contains("2 runs");
    assertThat(roots).isEmptyFile();
  }

  @Test
  void rootAndStrangersAreRefused() throws InterruptedException {
    startAsRoot();
    for (String stranger : List.of("no-such-user", "0", "--help", "root")) {
      user = stranger;
      ContainerId id = start(LaunchContext.of("true"));
      assertThat(end(id).exitStatus()).isEqualTo(ExitStatus.INVALID);
      assertThat(end(id).diagnostics())
          .contains(stranger.equals("root") ? ContainerSettings.ALLOW_ROOT.key() : "no account");
    }
  }

  @Test
  void rootRunsIfConfigured() throws InterruptedException {
    settings.put(ContainerSettings.ALLOW_ROOT.key(), "true");
    startAsRoot();
    user = "root";
    assertThat(output(LaunchContext.of("id", "-u"))).isEqualTo("0\n");
  }

  @Test
  void aTreeDeeperThanAPathCanNameIsDeleted() throws InterruptedException {
    settings.put(ContainerSettings.RUN_AS_SUBMITTER.key(), "false");
    startNode();
    output(
        shell("d=$(seq -s/ 1000 1300); for i in 1 2 3 4; do mkdir -p $d; cd -P $d; done 2>&-; :"));
    manager.finish(APP);
    await().until(() -> workingFiles().isEmpty());
  }

  private void startAsRoot() throws InterruptedException {
    assumeTrue(SystemPrograms.RUN_BY_ROOT, "only root can change user");
    startNode();
    assertThat(manager.status.policing()).contains("as the users who submit them");
  }
}
