package dev.heddle.spi.service;

import java.nio.file.Path;
import java.util.List;

/** An application that needs a service on this node. */
public interface ServiceApplication {
  String id();

  String user();

  /** What its launch context holds for this service, such as a secret. It may be empty. */
  byte[] data();

  /** The folders that its containers know as {@code LOCAL_DIRS}. They may not exist yet. */
  List<Path> localFolders();
}
