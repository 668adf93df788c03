package dev.heddle.bench.parts;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.transport.wire.AllocateDecoder;
import dev.heddle.transport.wire.AllocateEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.GrantedEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** The messages and the token of an allocation, and the JSON of a submission. */
public class CodecBenchmark extends Part {
  private static final long[] SIZE = {2048, 1};
  private static final int ROWS = 3;
  private static final AttemptId ATTEMPT = new AttemptId(new ApplicationId(1405950053048L, 16), 1);
  private static final NodeId NODE = new NodeId("worker-1234.example.com", 8042);

  private final ClusterKeys keys = ClusterKeys.of(ascii("a secret for the benchmark"));
  private final TokenSigner signer = new TokenSigner(keys);
  private final TokenSigner.Owner owner = signer.owner(ATTEMPT, "ada");
  private final byte[] nodeInTokens = TokenSigner.encode(NODE);
  private final byte[] host = ascii(NODE.host());
  private final byte[] rack = ascii("/rack30");
  private final byte[][] locations = {host, rack, ascii("*")};
  private final byte[] signed = new byte[TokenSigner.MAX_LENGTH];
  private final UnsafeBuffer askBytes = new UnsafeBuffer(new byte[1024]);
  private final UnsafeBuffer grantBytes = new UnsafeBuffer(new byte[1024]);
  private final UnsafeBuffer field = new UnsafeBuffer(0, 0);
  private final AllocateEncoder askEncoder = new AllocateEncoder();
  private final AllocateDecoder askDecoder = new AllocateDecoder();
  private final GrantedEncoder grantEncoder = new GrantedEncoder();
  private final GrantedDecoder grantDecoder = new GrantedDecoder();
  private final Submission submission =
      Submission.builder(ATTEMPT.applicationId())
          .name("a job")
          .masterResource(Resource.of(1024, 1))
          .masterLaunch(LaunchContext.of("java", "-Xmx800m", "com.example.Master"))
          .build();

  // Each encoding has a new number, which the checks expect to read back.
  private int asks;
  private long grants;
  private long tokens;
  private int signedLength;
  private byte[] token = new byte[0];
  private byte[] json = new byte[0];

  @Setup
  public void encodeAll() {
    token = Arrays.copyOf(signed, signToken());
    encodeAsk();
    encodeGrant();
    writeSubmission();
  }

  /** A call with a row each for a host, its rack and the total. */
  @Benchmark
  public int encodeAsk() {
    askEncoder.wrap(askBytes, 0).responseId(++asks).lastEventSeen(0).progress(0.5f);
    var rows = askEncoder.requestsCount(ROWS);
    for (byte[] location : locations) {
      rows.next().priority(1).requestId(7).relaxLocality(Flag.YES).gang(Flag.NO).containers(10);
      rows.resourcesCount(SIZE.length).next().amount(SIZE[0]).next().amount(SIZE[1]);
      rows.putLocation(location, 0, location.length).putLabel(location, 0, 0);
    }
    askEncoder.releasesCount(0);
    askEncoder.blacklistAdditionsCount(0);
    askEncoder.blacklistRemovalsCount(0);
    askEncoder.resizesCount(0);
    return askEncoder.encodedLength();
  }

  @Benchmark
  public long decodeAsk() {
    askDecoder.wrap(askBytes, 0, AllocateDecoder.BLOCK_LENGTH, AllocateDecoder.SCHEMA_VERSION);
    long sum = askDecoder.responseId();
    for (AllocateDecoder.RequestsDecoder row : askDecoder.requests()) {
      sum += row.priority() + row.requestId() + row.containers();
      for (AllocateDecoder.RequestsDecoder.ResourcesDecoder resource : row.resources()) {
        sum += resource.amount();
      }
      row.wrapLocation(field);
      sum += field.capacity();
      row.skipLabel();
    }
    return sum;
  }

  @Benchmark
  public int encodeGrant() {
    grantEncoder.wrap(grantBytes, 0).eventNumber(++grants).httpPort(NODE.port());
    grantEncoder.priority(1).requestId(7).consumedHostRow(Flag.YES).consumedRackRow(Flag.YES);
    grantEncoder
        .containerId()
        .clusterTimestamp(1)
        .epoch(0)
        .application(16)
        .attempt(1)
        .sequence(grants);
    grantEncoder.resourcesCount(SIZE.length).next().amount(SIZE[0]).next().amount(SIZE[1]);
    grantEncoder.putHost(host, 0, host.length).putRack(rack, 0, rack.length);
    return grantEncoder.putToken(token, 0, token.length).encodedLength();
  }

  @Benchmark
  public long decodeGrant() {
    grantDecoder.wrap(grantBytes, 0, GrantedDecoder.BLOCK_LENGTH, GrantedDecoder.SCHEMA_VERSION);
    long sum = grantDecoder.eventNumber() + grantDecoder.containerId().sequence();
    for (GrantedDecoder.ResourcesDecoder resource : grantDecoder.resources()) {
      sum += resource.amount();
    }
    grantDecoder.skipHost();
    grantDecoder.skipRack();
    grantDecoder.wrapToken(field);
    return sum + field.capacity();
  }

  @Benchmark
  public int signToken() {
    signedLength =
        signer.sign(owner, nodeInTokens, ++tokens, 1, 7, SIZE, false, 1L << 41, signed, 0);
    return signedLength;
  }

  @Benchmark
  public ContainerToken verifyToken() {
    return ContainerToken.verify(token, keys);
  }

  @Benchmark
  public byte[] writeSubmission() {
    json = Json.bytes(SubmissionJson.write(submission));
    return json;
  }

  @Benchmark
  public Submission readSubmission() {
    return SubmissionJson.readSubmission(Json.parse(json));
  }

  @TearDown
  public void readBack() {
    long size = SIZE[0] + SIZE[1];
    long names = Arrays.stream(locations).mapToLong(name -> name.length).sum();
    check(decodeAsk() == asks + ROWS * (1 + 7 + 10 + size) + names, "the ask reads back");
    check(decodeGrant() == 2 * grants + size + token.length, "the grant reads back");
    ContainerToken last = ContainerToken.verify(Arrays.copyOf(signed, signedLength), keys);
    check(last.containerId().id() == tokens, "the last token names its container");
    check(readSubmission().equals(submission), "the submission reads back");
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }
}
