package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.Halt;
import dev.heddle.transport.Hub;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads a standby's classes ahead of the day, which would otherwise be most of a failover. */
final class WarmUp {
  private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

  private WarmUp() {}

  static void inBackground() {
    Halt.threads("rm-warm-up")
        .newThread(
            () ->
                List.of(ResourceManager.class, Scheduler.class, Hub.class, ClusterKeys.class)
                    .forEach(WarmUp::loadJarOf))
        .start();
  }

  private static void loadJarOf(Class<?> member) {
    try (JarFile jar =
        new JarFile(new File(member.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (name.endsWith(".class") && !name.endsWith("-info.class")) {
          // Reflection links the class without running its initializer.
          var unused =
              Class.forName(
                      name.replace(".class", "").replace('/', '.'), false, member.getClassLoader())
                  .getDeclaredConstructors();
        }
      }
    } catch (IOException | URISyntaxException | ClassNotFoundException | LinkageError e) {
      log.debug("Not loading the classes beside {}", member, e);
    }
  }
}
