package dev.heddle.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;

class ByteQueueTest {
  @Test
  void queuesKeepTheirBytesWhileABurstComesAndIsGivenBack() {
    Random random = new Random(1);
    byte[] source = new byte[1 << 20];
    random.nextBytes(source);
    Pages pages = new Pages();
    ByteQueue queue = new ByteQueue(pages);
    ByteQueue burst = new ByteQueue(pages);
    int from = 0;
    int to = 0;
    for (int step = 0; step < 2000; step++) {
      int more = random.nextInt(3) * 128 + random.nextInt(2) * random.nextInt(300);
      queue.append(new UnsafeBuffer(source), to, more);
      to += more;
      int fewer = random.nextInt(4) == 0 ? to - from : random.nextInt(to - from + 1);
      queue.discard(fewer);
      from += fewer;
      if (step % 1000 < 100) {
        burst.append(new UnsafeBuffer(source), 0, source.length);
      } else {
        burst.clear();
        assertThat(pages.heldBytes()).isLessThan(34 << 20);
      }

      int skip = random.nextInt(to - from + 1);
      byte[] seen = new byte[random.nextInt(to - from - skip + 1)];
      queue.peek(skip, seen, 0, seen.length);
      assertThat(seen)
          .isEqualTo(Arrays.copyOfRange(source, from + skip, from + skip + seen.length));
    }
  }
}
