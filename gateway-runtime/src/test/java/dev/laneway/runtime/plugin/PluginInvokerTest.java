package dev.laneway.runtime.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

final class PluginInvokerTest {
  @Test
  void invokeWithTimeout_otherSubjectAtCallLimit_returnsResult() throws Exception {
    int callLimit = 256;
    var started = new Semaphore(0);
    var resumePermits = new Semaphore(0);
    try (var invoker = new PluginInvoker("test", null);
        var callers = Executors.newVirtualThreadPerTaskExecutor()) {
      try {
        for (int index = 0; index < callLimit; index++) {
          var _ =
              callers.submit(() ->
                  invoker.invokeWithTimeout(
                      "the tool hang",
                      Duration.ofMinutes(1),
                      () -> {
                        started.release();
                        resumePermits.acquire();
                        return true;
                      }));
        }
        started.acquire(callLimit);

        assertThat(
                invoker.<String>invokeWithTimeout(
                    "an interceptor", Duration.ofSeconds(10), () -> "accepted"))
            .isEqualTo("accepted");
      } finally {
        resumePermits.release(callLimit);
      }
    }
  }
}
