package dev.heddle.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class HmacTest {
  @Test
  void agreesWithTheJdkForKeysAndDataOfEveryLength() throws Exception {
    Random random = new Random(1);
    Hmac reused = new Hmac();
    Mac reference = Mac.getInstance("HmacSHA256");
    for (int i = 0; i < 1000; i++) {
      byte[] key = new byte[1 + random.nextInt(140)];
      byte[] data = new byte[i + 7];
      random.nextBytes(key);
      random.nextBytes(data);
      reference.init(new SecretKeySpec(key, "HmacSHA256"));
      reference.update(data, 5, i);
      assertThat(reused.of(key, data, 5, i)).isEqualTo(reference.doFinal());
    }
  }
}
