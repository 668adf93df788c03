package dev.heddle.mapreduce.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.List;

/** One end of a connection. One thread receives, and any may send. */
public final class Link implements AutoCloseable {
  private static final int PATIENCE_MILLIS = 30_000;

  private final Socket socket;
  private final DataInputStream in;
  private final DataOutputStream out;

  public Link(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
  }

  /** Connects a worker, and shows its token. */
  public static Link connect(Ticket ticket) throws IOException {
    Socket socket = new Socket(Proxy.NO_PROXY);
    try {
      socket.connect(new InetSocketAddress(ticket.host(), ticket.port()), PATIENCE_MILLIS);
      socket.getOutputStream().write(ticket.token().getBytes(US_ASCII));
      return new Link(socket);
    } catch (IOException e) {
      socket.close();
      throw new IOException(
          "cannot reach the job's master at " + ticket + ": " + e.getMessage(), e);
    }
  }

  /** The master reads this first. */
  public String readToken() throws IOException {
    byte[] token = new byte[Ticket.TOKEN_LENGTH];
    socket.setSoTimeout(PATIENCE_MILLIS);
    in.readFully(token);
    socket.setSoTimeout(0);
    return new String(token, US_ASCII);
  }

  public Message receive() throws IOException {
    return Message.read(in);
  }

  /** A failure closes the link, so it is the receiver that hears of it. */
  public synchronized void send(List<? extends Message> messages) {
    try {
      for (Message message : messages) {
        message.write(out);
      }
      out.flush();
    } catch (IOException e) {
      close();
    }
  }

  public void send(Message message) {
    send(List.of(message));
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      // It is as closed as it will be.
    }
  }
}
