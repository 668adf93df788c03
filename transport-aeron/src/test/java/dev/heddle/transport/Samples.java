package dev.heddle.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.CompletedEncoder;
import dev.heddle.transport.wire.ContainerFinishedDecoder;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import dev.heddle.transport.wire.RegisterMasterDecoder;
import dev.heddle.transport.wire.RegisterMasterEncoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import dev.heddle.transport.wire.StopContainerEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** Keys, and numbered messages whose text is checked against their number as they are read. */
final class Samples {
  static final SenderId NODE = SenderId.node("node1", 8042);
  static final KeyResolver KEYS = (sender, keyId) -> keyId == 1 ? secretOf(sender) : null;

  private Samples() {}

  static SenderId master(int application) {
    return SenderId.master(1405950053048L, application, 1);
  }

  static byte[] secretOf(SenderId sender) {
    return ("secret of " + sender).getBytes(UTF_8);
  }

  static SenderKey keyOf(SenderId sender) {
    return new SenderKey(sender, 1, secretOf(sender));
  }

  static List<Integer> numbersBelow(int count) {
    return new ArrayList<>(IntStream.range(0, count).boxed().toList());
  }

  static MessageEncoderFlyweight from(SenderId sender, int number, int size) {
    var buffer = new ExpandableArrayBuffer();
    return sender.kind() == SenderId.Kind.NODE
        ? new ContainerFinishedEncoder()
            .wrap(buffer, 0)
            .exitStatus(number)
            .diagnostics(text(number, size))
        : new RegisterMasterEncoder()
            .wrap(buffer, 0)
            .rpcPort(number)
            .host(text(number, Math.min(size, 8000)))
            .trackingUrl("");
  }

  static MessageEncoderFlyweight to(SenderId sender, int number, int size) {
    var buffer = new ExpandableArrayBuffer();
    return sender.kind() == SenderId.Kind.NODE
        ? new StopContainerEncoder().wrap(buffer, 0).exitStatus(number).reason(text(number, size))
        : new CompletedEncoder().wrap(buffer, 0).exitStatus(number).diagnostics(text(number, size));
  }

  /** The message's number, or -1 if its text was damaged. */
  static int numberOf(Message message) {
    switch (message.templateId()) {
      case ContainerFinishedDecoder.TEMPLATE_ID -> {
        var decoder = message.decode(new ContainerFinishedDecoder());
        return checked(decoder.exitStatus(), decoder.diagnostics());
      }
      case RegisterMasterDecoder.TEMPLATE_ID -> {
        var decoder = message.decode(new RegisterMasterDecoder());
        return checked(decoder.rpcPort(), decoder.host());
      }
      case StopContainerDecoder.TEMPLATE_ID -> {
        var decoder = message.decode(new StopContainerDecoder());
        return checked(decoder.exitStatus(), decoder.reason());
      }
      default -> {
        var decoder = message.decode(new CompletedDecoder());
        return checked(decoder.exitStatus(), decoder.diagnostics());
      }
    }
  }

  static String text(int number, int size) {
    char[] letters = new char[size];
    for (int i = 0; i < size; i++) {
      letters[i] = (char) ('a' + (number + i + i / 251) % 26);
    }
    return new String(letters);
  }

  private static int checked(int number, String text) {
    return text.equals(text(number, text.length())) ? number : -1;
  }
}
