package dev.heddle.spi;

/** A setting that cannot be honoured. Heddle adds the file and line that set it. */
public final class InvalidSettingException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String key;

  /** The problem should say what is wrong with the value, and what would be right. */
  public InvalidSettingException(String key, String problem) {
    super(key + ": " + problem);
    this.key = key;
  }

  public String key() {
    return key;
  }
}
