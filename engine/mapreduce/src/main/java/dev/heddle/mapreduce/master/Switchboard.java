package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.JobPlanner;
import dev.heddle.mapreduce.link.Link;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.link.Ticket;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Takes workers' connections, and passes on what they say. No call to it blocks. */
final class Switchboard implements AutoCloseable {
  /** Twice the most workers that a job can have. */
  private static final int MOST_CONNECTIONS = 4 * JobPlanner.MOST_AT_ONCE;

  private final ServerSocket server;
  private final String host;
  private final Listener listener;
  private final SecureRandom random = new SecureRandom();
  private final Set<String> expected = ConcurrentHashMap.newKeySet();
  private final Set<Link> links = ConcurrentHashMap.newKeySet();

  /** Called on each connection's own thread. */
  interface Listener {
    void connected(String token, Line line);

    void received(String token, Message message);

    void hungUp(String token);
  }

  /** The way to one worker. A worker that has stopped reading holds up no other. */
  static final class Line {
    private final Link link;
    private final Executor sender = Threads.pool("heddle-mapreduce-sender", 1);

    private Line(Link link) {
      this.link = link;
    }

    void send(List<? extends Message> messages) {
      sender.execute(() -> link.send(messages));
    }

    /** This ends the worker. */
    void close() {
      link.close();
    }
  }

  Switchboard(String host, Listener listener) throws IOException {
    this.host = host;
    this.listener = listener;
    server = new ServerSocket(0, MOST_CONNECTIONS, InetAddress.getByName(host));
  }

  void open() {
    Threads.start("heddle-mapreduce-acceptor", this::accept);
  }

  /** A ticket is good for one connection. */
  Ticket issue() {
    byte[] bytes = new byte[Ticket.TOKEN_LENGTH / 2];
    random.nextBytes(bytes);
    String token = HexFormat.of().formatHex(bytes);
    expected.add(token);
    return new Ticket(host, server.getLocalPort(), token);
  }

  void revoke(Ticket ticket) {
    expected.remove(ticket.token());
  }

  @Override
  public void close() throws IOException {
    expected.clear();
    server.close();
    links.forEach(Link::close);
  }

  private void accept() {
    while (!server.isClosed()) {
      try {
        Link link = new Link(server.accept());
        if (links.size() < MOST_CONNECTIONS) {
          links.add(link);
          Threads.start("heddle-mapreduce-receiver", () -> serve(link));
        } else {
          link.close();
        }
      } catch (IOException e) {
        // It has been closed, or is out of descriptors for the moment.
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(50));
      }
    }
  }

  private void serve(Link link) {
    String token = "";
    try (link) {
      String shown = link.readToken();
      if (!expected.remove(shown)) {
        return;
      }
      token = shown;
      listener.connected(token, new Line(link));
      while (true) {
        listener.received(token, link.receive());
      }
    } catch (IOException e) {
      listener.hungUp(token);
    } finally {
      links.remove(link);
    }
  }
}
