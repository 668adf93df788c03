package dev.heddle.spi.service;

/**
 * A service that lives in each NodeManager and outlives containers, as a shuffle server does. It is
 * found by {@link java.util.ServiceLoader}, so its constructor must do no work.
 *
 * <p>The node makes one call at a time, on a thread of the service's own. A call that throws or
 * takes too long fails the containers that were waiting for it, and nothing else. The service hears
 * only of containers whose launch context names it, and of their applications.
 */
public interface AuxiliaryService {
  /** What {@code yarn.nodemanager.aux-services} and launch contexts call it. */
  String name();

  /**
   * Starts it, before any other call.
   *
   * @return its metadata, such as its port, for ApplicationMasters and containers; at most 4 KiB
   */
  byte[] start(ServiceContext context) throws Exception;

  /**
   * Comes before the application's first container starts on this node. It comes again if a later
   * container brings other data, and for each live application after the NodeManager restarts.
   */
  default void applicationStarted(ServiceApplication application) throws Exception {}

  /** Comes before the container's process starts. It is not repeated after a restart. */
  default void containerStarted(String applicationId, String containerId) throws Exception {}

  /** The container's processes have ended. It may have started before a restart. */
  default void containerStopped(String applicationId, String containerId) throws Exception {}

  /** The application has ended, and its local folders are being removed. */
  default void applicationStopped(String applicationId) throws Exception {}

  /** Frees its ports and threads. It also follows a start that threw, but not a killed node. */
  default void stop() throws Exception {}
}
