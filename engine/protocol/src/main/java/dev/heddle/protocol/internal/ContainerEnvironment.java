package dev.heddle.protocol.internal;

/** The variables that a node sets for its containers. */
public final class ContainerEnvironment {
  public static final String CONTAINER_ID = "CONTAINER_ID";
  public static final String NM_HOST = "NM_HOST";
  public static final String NM_PORT = "NM_PORT";
  public static final String NM_HTTP_PORT = "NM_HTTP_PORT";
  public static final String USER = "USER";
  public static final String PWD = "PWD";

  /** The container's log folder. */
  public static final String LOG_DIRS = "LOG_DIRS";

  /** A folder that the application's containers on this node share, removed when it ends. */
  public static final String LOCAL_DIRS = "LOCAL_DIRS";

  /** The NodeManager's own {@code java} program. */
  public static final String JAVA = "HEDDLE_JAVA";

  /** The NodeManager's own class path, with absolute entries. */
  public static final String CLASSPATH = "HEDDLE_CLASSPATH";

  /** The node's folder of plugins, if it has one. */
  public static final String PLUGINS = "HEDDLE_PLUGINS";

  /** For an ApplicationMaster: the address of the node's relay to the ResourceManager. */
  public static final String RELAY = "HEDDLE_RELAY";

  /** For a container that has the secret file {@link #CREDENTIAL_FILE_NAME}: its absolute path. */
  public static final String CREDENTIAL_FILE = "HEDDLE_CREDENTIAL_FILE";

  /** The secret file in which the ResourceManager passes an attempt's {@link Credential#text}. */
  public static final String CREDENTIAL_FILE_NAME = ".heddle-credential";

  /** The diagnostics of a container that a restart aborted, which is safe to run elsewhere. */
  public static final String NEVER_RAN =
      "A daemon restarted before the container had been launched.";

  private ContainerEnvironment() {}
}
