package dev.laneway.embedded.loop;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.agent.AgentRun;
import dev.laneway.plugin.agent.RunActivity;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Limits the total size of the attachments in concurrent model calls. Encoding a file as base64 in
 * JSON uses about six times its size in memory.
 */
public final class AttachmentMemoryLimiter {
  private static final int HEAP_DIVISOR = 24;

  /** In base64, this size reaches the lowest request size limit among the major providers. */
  private static final int MAX_BYTES_PER_CALL = 23 << 20;

  private static final long PROGRESS_INTERVAL_SECONDS = 10;

  private final int maxBytesPerCall;
  private final Semaphore availableBytes;

  AttachmentMemoryLimiter(int byteCount) {
    maxBytesPerCall = Math.min(byteCount, MAX_BYTES_PER_CALL);
    availableBytes = new Semaphore(byteCount, true);
  }

  public static AttachmentMemoryLimiter fromMaxHeapSize() {
    return new AttachmentMemoryLimiter(
        Math.clamp(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR, 0, Integer.MAX_VALUE));
  }

  int getMaxBytesPerCall() {
    return maxBytesPerCall;
  }

  /**
   * Blocks until {@code byteCount} bytes are available; returns immediately for zero. Closing the
   * result releases them.
   */
  Registration acquireBytes(long byteCount, AgentRun run) throws InterruptedException {
    int permits = Math.toIntExact(byteCount);
    while (permits > 0
        && !availableBytes.tryAcquire(permits, PROGRESS_INTERVAL_SECONDS, TimeUnit.SECONDS)) {
      run.reportProgress(new RunActivity.Status());
    }
    return () -> availableBytes.release(permits);
  }
}
