package dev.heddle.spi;

import java.nio.file.Path;

/**
 * A setting that cannot be honoured. To report several at once, throw the first with the others
 * {@linkplain #addSuppressed suppressed}.
 */
public final class InvalidSettingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String key;

  /**
   * The problem should say what is wrong with the value, and what would be right. Heddle adds the
   * file and line that set the key.
   */
  public InvalidSettingException(String key, String problem) {
    super(key + ": " + problem);
    this.key = key;
  }

  /** For a mistake in a file of the plugin's own. */
  public InvalidSettingException(Path file, int line, String problem) {
    super(file + ":" + line + ": " + problem);
    this.key = "";
  }

  /** Empty for a mistake in a file of the plugin's own. */
  public String key() {
    return key;
  }
}
