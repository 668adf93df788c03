package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.Message;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.agrona.sbe.MessageDecoderFlyweight;

/** The messages that a stand-in has received. */
final class Inbox implements LinkListener {
  private final Map<Integer, BlockingQueue<Message>> byType = new ConcurrentHashMap<>();

  /** Sees each message first, on the link's thread, and returns true to keep it from the inbox. */
  volatile Predicate<Message> handler = message -> false;

  @Override
  public void onMessage(Message message) {
    if (!handler.test(message)) {
      queue(message.templateId()).add(message.copy());
    }
  }

  /** Waits for the next message of the decoder's type. */
  <D extends MessageDecoderFlyweight> D next(D decoder) {
    try {
      Message message =
          queue(decoder.sbeTemplateId()).poll(TestCluster.PATIENCE.toSeconds(), TimeUnit.SECONDS);
      assertThat(message).as("a message for " + decoder.getClass().getSimpleName()).isNotNull();
      return message.decode(decoder);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  int count(int templateId) {
    return queue(templateId).size();
  }

  static ContainerId read(ContainerIdDecoder id) {
    ApplicationId application = new ApplicationId(id.clusterTimestamp(), id.application());
    return ContainerId.of(new AttemptId(application, id.attempt()), id.epoch(), id.sequence());
  }

  static void write(ContainerId id, ContainerIdEncoder out) {
    out.clusterTimestamp(id.applicationId().clusterTimestamp())
        .epoch(id.epoch())
        .application(id.applicationId().id())
        .attempt(id.attemptId().attempt())
        .sequence(id.sequence());
  }

  private BlockingQueue<Message> queue(int templateId) {
    return byType.computeIfAbsent(templateId, unused -> new LinkedBlockingQueue<>());
  }
}
