package dev.laneway.pipeline.delivery;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Creates an {@link OutboxFixture} for each test, and asserts afterwards that the outbox drains.
 */
abstract class OutboxTestBase {
  OutboxFixture fixture;
  FakePlatform platform;

  @BeforeEach
  void createFixture(@TempDir Path directory) {
    fixture = new OutboxFixture(directory);
    platform = fixture.platform;
  }

  @AfterEach
  void assertDrainedAndClose() {
    try (OutboxFixture closing = fixture) {
      closing.assertDrains();
    }
  }
}
