package dev.heddle.sort;

/** Holds one record that was {@linkplain #load loaded} from an arena. */
final class Copy extends Cursor {
  @Override
  public boolean next() {
    return false;
  }
}
