package dev.heddle.protocol.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.protocol.AttemptId;
import java.util.Base64;

/** Whom a {@link Credential} is for. */
public sealed interface Subject {
  Subject CLUSTER = new Cluster();
  Subject MONITOR = new Monitor();

  /** As it stands in a credential, with no dot. */
  String text();

  /** Keeps the keys of different kinds apart. */
  String purpose();

  /** Whoever holds the cluster's secret. */
  record Cluster() implements Subject {
    @Override
    public String text() {
      return "cluster";
    }

    @Override
    public String purpose() {
      return "cluster-credential";
    }
  }

  /** A monitoring system, which reads metrics and nothing else. It lasts as long as its key. */
  record Monitor() implements Subject {
    @Override
    public String text() {
      return "monitor";
    }

    @Override
    public String purpose() {
      return "monitor-token";
    }
  }

  /** One attempt's ApplicationMaster. */
  record Attempt(AttemptId id) implements Subject {
    @Override
    public String text() {
      return id.toString();
    }

    @Override
    public String purpose() {
      return "attempt-credential";
    }
  }

  /**
   * A user.
   *
   * @param expiry in epoch seconds
   * @param page whether it is a browser's cookie, which opens less than a token does
   */
  record User(String name, long expiry, boolean page) implements Subject {
    @Override
    public String text() {
      String encoded = Base64.getUrlEncoder().withoutPadding().encodeToString(name.getBytes(UTF_8));
      return (page ? "page_" : "user_") + expiry + "_" + encoded;
    }

    @Override
    public String purpose() {
      return "user-token";
    }
  }

  /** Reads {@link #text}, or throws {@link IllegalArgumentException}. */
  static Subject parse(String text) {
    if (text.equals(CLUSTER.text())) {
      return CLUSTER;
    }
    if (text.equals(MONITOR.text())) {
      return MONITOR;
    }
    String[] parts = text.split("_", 3);
    boolean page = parts[0].equals("page");
    if (parts.length < 3 || !(page || parts[0].equals("user"))) {
      return new Attempt(AttemptId.parse(text));
    }
    if (!parts[1].matches("[0-9]{1,12}")) {
      throw new IllegalArgumentException("the expiry is not a time");
    }
    String name = new String(Base64.getUrlDecoder().decode(parts[2]), UTF_8);
    return new User(name, Long.parseLong(parts[1]), page);
  }
}
