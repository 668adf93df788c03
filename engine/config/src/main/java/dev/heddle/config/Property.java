package dev.heddle.config;

/**
 * A key's value as written, before {@code ${...}} is expanded.
 *
 * @param origin the file and line, or {@link #COMMAND_LINE}
 * @param siteFile the name of the folder's file that holds it, or that includes the file that does
 */
record Property(String value, String origin, String siteFile) {
  static final String COMMAND_LINE = "-D";
}
