package dev.heddle.config;

/** A key that Heddle honours. Read it with {@link Config#get}. */
public final class Setting<T> {
  /** Stands for a resource type's name in the key of a family of settings. */
  static final String NAME = "<name>";

  private final String key;
  final ValueType<T> type;
  final String defaultValue;
  final String description;

  Setting(String key, ValueType<T> type, String defaultValue, String description) {
    this.key = key;
    this.type = type;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  public String key() {
    return key;
  }

  /** The member of this family that is about one resource type. */
  Setting<T> of(String resourceType) {
    return new Setting<>(key.replace(NAME, resourceType), type, defaultValue, description);
  }

  @Override
  public String toString() {
    return key;
  }
}
