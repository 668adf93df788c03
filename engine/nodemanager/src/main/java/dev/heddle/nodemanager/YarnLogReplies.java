package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Call;
import dev.heddle.runtime.Reply;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Answers for containers' logs in YARN's shapes, which {@code yarn logs} reads. */
final class YarnLogReplies {
  private final NodeId node;
  private final NodeFolders folders;

  YarnLogReplies(NodeId node, NodeFolders folders) {
    this.node = node;
    this.folders = folders;
  }

  Reply list(Call call) {
    ContainerId id = container(call);
    List<JsonObject> files =
        logs(id).stream()
            .map(
                log ->
                    JsonObject.of("fileName", log.name())
                        .put("fileSize", Long.toString(log.length()))
                        .put("lastModifiedTime", time(log)))
            .toList();
    JsonObject info =
        JsonObject.of("containerId", id)
            .put("nodeId", node)
            .put("logAggregationType", "LOCAL")
            .put("containerLogInfo", files);
    return Reply.json(JsonObject.of("containerLogsInfo", List.of(info)));
  }

  /** The first {@code size} bytes or, if that is negative, the last. */
  Reply file(Call call) {
    ContainerId id = container(call);
    String name = call.path("file");
    WholeLog log =
        logs(id).stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new HeddleException(
                        Kind.NOT_FOUND, id + " has no log " + Printable.quote(name)));
    long size = call.query("size", Long.MAX_VALUE);
    String title = "Container: " + id + " on " + node;
    String head =
        """
        %s
        LogAggregationType: LOCAL
        %s
        LogType:%s
        LogLastModifiedTime:%s
        LogLength:%s
        LogContents:
        """
            .formatted(title, "=".repeat(title.length()), name, time(log), log.length());
    String end = "End of LogType:" + name + ".";
    List<InputStream> parts =
        List.of(
            new ByteArrayInputStream(head.getBytes(UTF_8)),
            size < 0
                ? log.open(Math.max(0, log.length() + size), log.length())
                : log.open(0, Math.min(size, log.length())),
            new ByteArrayInputStream(
                (end + "\n" + "*".repeat(end.length() + 49) + "\n\n").getBytes(UTF_8)));
    return Reply.of(
        "text/plain; charset=utf-8", new SequenceInputStream(Collections.enumeration(parts)));
  }

  private static ContainerId container(Call call) {
    ContainerId id = ContainerId.parse(call.path("id"));
    call.requireAccessTo(id.attemptId());
    return id;
  }

  private List<WholeLog> logs(ContainerId id) {
    Path folder = folders.findLogFolder(id);
    if (folder == null) {
      throw new HeddleException(Kind.NOT_FOUND, "this node has no logs of " + id);
    }
    return WholeLog.in(folder);
  }

  private static String time(WholeLog log) {
    return Instant.ofEpochMilli(log.modified()).toString();
  }
}
