package dev.heddle.protocol.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SipHashTest {
  /** The tags are OpenSSL's, for a key and a message whose bytes count up from 0. */
  @ParameterizedTest
  @CsvSource({
    "0, a3817f04ba25a8e66df67214c7550293",
    "1, da87c1d86b99af44347659119b22fc45",
    "7, a1f1ebbed8dbc153c0b84aa61ff08239",
    "8, 3b62a9ba6258f5610f83e264f31497b4",
    "15, 5493e99933b0a8117e08ec0f97cfc3d9",
    "63, 5150d1772f50834a503e069a973fbd7c",
    "100, 39732dd009be17338297c6358fe5e6d9",
    "1000, 24dafa789ae03d86536a4b57372f0ba6"
  })
  void isSipHashAndCoversEveryBit(int length, String tag) {
    SipHash key = new SipHash(countingFrom(0, 16));
    int from = 3;
    int to = from + length;
    byte[] bytes = countingFrom(-from, to + SipHash.TAG_BYTES);

    key.sign(bytes, from, to);

    assertThat(HexFormat.of().formatHex(bytes, to, bytes.length)).isEqualTo(tag);
    assertThat(key.hasSigned(bytes, from, to)).isTrue();
    for (int bit = 8 * from; bit < 8 * bytes.length; bit++) {
      byte[] altered = bytes.clone();
      altered[bit / 8] ^= (byte) (1 << (bit % 8));
      assertThat(key.hasSigned(altered, from, to)).isFalse();
    }
  }

  private static byte[] countingFrom(int first, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = (byte) (first + i);
    }
    return bytes;
  }
}
