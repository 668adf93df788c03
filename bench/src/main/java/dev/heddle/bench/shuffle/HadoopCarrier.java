package dev.heddle.bench.shuffle;

import dev.heddle.bench.shuffle.Load.Digest;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Proxy;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32;
import javax.crypto.SecretKey;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.ShuffleHandler;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's {@code ShuffleHandler} at its best. Connections stay open, and the client is leaner than
 * Hadoop's own: it asks for as many maps as a URL holds, not 20, and only tests their checksums.
 */
final class HadoopCarrier implements Carrier {
  private static final ApplicationId APPLICATION = ApplicationId.newInstance(1405950053048L, 16);
  private static final String ID = "1405950053048_0016";
  private static final int MAPS_PER_REQUEST = 100;

  /** An IFile ends with two lengths of -1, and then a CRC32. */
  private static final int TRAILER_BYTES = 6;

  private final ShuffleHandler handler = new ShuffleHandler();
  private final Load load;
  private final SecretKey secret;
  private final int port;
  private final List<String> attempts = new ArrayList<>();

  HadoopCarrier(Load load, Path folder) throws IOException {
    this.load = load;
    String user = System.getProperty("user.name");
    Path outputs = folder.resolve("usercache/" + user + "/appcache/" + APPLICATION + "/output");
    for (int map = 0; map < load.maps(); map++) {
      attempts.add("attempt_%s_m_%06d_0".formatted(ID, map));
      writeMap(map, Files.createDirectories(outputs.resolve(attempts.get(map))));
    }
    Configuration conf = new Configuration();
    conf.setInt(ShuffleHandler.SHUFFLE_PORT_CONFIG_KEY, 0);
    conf.setBoolean(ShuffleHandler.SHUFFLE_CONNECTION_KEEP_ALIVE_ENABLED, true);
    conf.setInt(ShuffleHandler.SHUFFLE_CONNECTION_KEEP_ALIVE_TIME_OUT, 60);
    conf.setBoolean(ShuffleHandler.SHUFFLE_MANAGE_OS_CACHE, false);
    handler.setAuxiliaryLocalPathHandler(
        (AuxiliaryLocalPathHandler)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {AuxiliaryLocalPathHandler.class},
                (self, method, path) -> new org.apache.hadoop.fs.Path(folder + "/" + path[0])));
    handler.init(conf);
    handler.start();
    port = ShuffleHandler.deserializeMetaData(handler.getMetaData());
    byte[] password = new byte[8];
    new SecureRandom().nextBytes(password);
    secret = JobTokenSecretManager.createSecretKey(password);
    ByteBuffer token =
        ShuffleHandler.serializeServiceData(
            new Token<>(new byte[1], password, new Text("mapreduce.job"), new Text()));
    handler.initializeApplication(new ApplicationInitializationContext(user, APPLICATION, token));
  }

  @Override
  public void fetch(int partition, @Nullable Digest digest) throws IOException {
    byte[] segment = new byte[load.recordsPerSegment() * Load.RECORD_BYTES + TRAILER_BYTES];
    for (int first = 0; first < attempts.size(); first += MAPS_PER_REQUEST) {
      List<String> batch =
          attempts.subList(first, Math.min(attempts.size(), first + MAPS_PER_REQUEST));
      try (DataInputStream in = request(partition, batch)) {
        for (String attempt : batch) {
          boolean expected =
              Text.readString(in).equals(attempt)
                  && WritableUtils.readVLong(in) == segment.length
                  && WritableUtils.readVLong(in) == segment.length - Integer.BYTES
                  && WritableUtils.readVInt(in) == partition;
          in.readFully(segment);
          int end = segment.length - Integer.BYTES;
          if (!expected || (int) crc(segment, end) != ByteBuffer.wrap(segment).getInt(end)) {
            throw new IOException("Hadoop sent the wrong bytes for " + attempt);
          }
          if (digest != null) {
            digest.addAll(ByteBuffer.wrap(segment, 0, segment.length - TRAILER_BYTES));
          }
        }
      }
    }
  }

  private DataInputStream request(int partition, List<String> maps) throws IOException {
    URL url =
        URI.create(
                "http://127.0.0.1:%d/mapOutput?job=job_%s&reduce=%d&map=%s"
                    .formatted(port, ID, partition, String.join(",", maps)))
            .toURL();
    HttpURLConnection call = (HttpURLConnection) url.openConnection(java.net.Proxy.NO_PROXY);
    call.setRequestProperty("name", "mapreduce");
    call.setRequestProperty("version", "1.0.0");
    call.setRequestProperty(
        "UrlHash", SecureShuffleUtils.hashFromString(SecureShuffleUtils.buildMsgFrom(url), secret));
    return new DataInputStream(new BufferedInputStream(call.getInputStream(), 128 * 1024));
  }

  private void writeMap(int map, Path folder) throws IOException {
    ByteBuffer index = ByteBuffer.allocate((3 * load.partitions() + 1) * Long.BYTES);
    int length = load.recordsPerSegment() * Load.RECORD_BYTES + TRAILER_BYTES;
    try (OutputStream out = Files.newOutputStream(folder.resolve("file.out"))) {
      for (int partition = 0; partition < load.partitions(); partition++) {
        ByteBuffer segment = ByteBuffer.allocate(length);
        load.write(
            map,
            partition,
            (key, keyOffset, keyLength, value, valueOffset, valueLength) ->
                segment
                    .put((byte) keyLength)
                    .put((byte) valueLength)
                    .put(key, keyOffset, keyLength)
                    .put(value, valueOffset, valueLength));
        byte[] bytes = segment.putShort((short) -1).array();
        segment.putInt((int) crc(bytes, segment.position()));
        out.write(bytes);
        index.putLong((long) partition * length).putLong(length - Integer.BYTES).putLong(length);
      }
    }
    byte[] bytes = index.array();
    index.putLong(crc(bytes, index.position()));
    Files.write(folder.resolve("file.out.index"), bytes);
  }

  private static long crc(byte[] bytes, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, 0, length);
    return crc.getValue();
  }

  @Override
  public void close() {
    handler.stop();
  }
}
