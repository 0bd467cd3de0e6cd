package dev.laneway.mediaworker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.media.MediaConfig;
import dev.laneway.media.WorkerPool;
import dev.laneway.plugin.FileData;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import org.junit.jupiter.api.Test;

final class WorkerPoolTest {
  private static final MediaConfig.Parser LIMITS =
      new MediaConfig.Parser(Duration.ofMinutes(1), 64);
  private static final FileData TEXT =
      new FileData("a.txt", "", "leeks".getBytes(StandardCharsets.UTF_8));

  @Test
  void convertFile_limitExceeded_failsOnlyThatFile() throws Exception {
    try (var pool = new WorkerPool()) {
      assertThat(pool.convertFile(TEXT, new MediaConfig.Parser(Duration.ofMillis(1), 64)).notice())
          .contains("timeoutSeconds");
      assertThat(pool.convertFile(new FileData("large", "", new byte[70 << 20]), LIMITS).notice())
          .contains("more than 64 MB");
      assertThat(pool.convertFile(TEXT, LIMITS).content()).isEqualTo(TEXT.bytes());
    }
  }
}
