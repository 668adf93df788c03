package dev.heddle.nodemanager;

import com.sun.security.auth.module.UnixSystem;
import dev.heddle.runtime.StartException;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** Finds the machine's own programs, in the usual places before the PATH. */
final class SystemPrograms {
  static final boolean RUN_BY_ROOT = new UnixSystem().getUid() == 0;

  private SystemPrograms() {}

  static @Nullable String find(String name) {
    for (String folder : (Supervisor.DEFAULT_PATH + ":" + System.getenv("PATH")).split(":", -1)) {
      File program = new File(folder, name);
      if (folder.startsWith("/") && program.canExecute()) {
        return program.getPath();
      }
    }
    return null;
  }

  static String require(String name, String providedBy) {
    String program = find(name);
    if (program == null) {
      throw new StartException(
          "this NodeManager needs the " + name + " program; install " + providedBy);
    }
    return program;
  }
}
