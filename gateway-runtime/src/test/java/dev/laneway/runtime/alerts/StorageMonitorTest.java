package dev.laneway.runtime.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import org.junit.jupiter.api.Test;

final class StorageMonitorTest {
  private static final File DATABASE = new File("laneway.db");
  private static final long MEGABYTE = 1 << 20;

  @Test
  void describeLowSpace_belowBothMinimums_namesFileAndFreeSpace() {
    assertThat(
            StorageMonitor.describeLowSpace(DATABASE, 49 * MEGABYTE, 100_000 * MEGABYTE)
                .orElseThrow())
        .contains("laneway.db", "49 MB are free");
    assertThat(StorageMonitor.describeLowSpace(DATABASE, MEGABYTE, 100 * MEGABYTE)).isPresent();
  }

  @Test
  void describeLowSpace_atEitherMinimumOrUnknownSize_isEmpty() {
    assertThat(StorageMonitor.describeLowSpace(DATABASE, 50 * MEGABYTE, 100_000 * MEGABYTE))
        .isEmpty();
    assertThat(StorageMonitor.describeLowSpace(DATABASE, 2 * MEGABYTE, 100 * MEGABYTE)).isEmpty();
    assertThat(StorageMonitor.describeLowSpace(DATABASE, 0, 0)).isEmpty();
  }
}
