package dev.laneway.benchmarks.queue;

import dev.laneway.queue.Authority;
import dev.laneway.queue.Dispatcher;
import dev.laneway.queue.Effect;
import dev.laneway.queue.ManualTimers;
import dev.laneway.queue.Message;
import dev.laneway.queue.QueueOptions;
import dev.laneway.queue.QueueSettings;
import dev.laneway.queue.Run;
import dev.laneway.queue.RunSpec;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/** Measures the queue's heap usage per waiting session, excluding the key and the message. */
public final class WaitingSessions {
  private static final int SESSION_COUNT = 100_000;

  private WaitingSessions() {}

  public static void main(String[] args) {
    var sender = new Authority("someone", false);
    List<Message<String>> messages =
        IntStream.range(0, SESSION_COUNT)
            .mapToObj(i -> "session-" + i)
            .map(key -> new Message<>(key, "", sender, "", QueueSettings.DEFAULTS, RunSpec.MAIN))
            .toList();
    Queue<Run<String>> running = new ArrayDeque<>();
    var queue =
        new Dispatcher<String>(
            QueueOptions.DEFAULTS,
            new ManualTimers(),
            effect -> {
              if (effect instanceof Effect.Start<String> start) {
                running.add(start.run());
              }
            });

    try {
      long baselineBytes = measureLiveBytes();
      messages.forEach(message -> queue.submit(message.id(), message));
      reportUsage("waiting", measureLiveBytes() - baselineBytes);
      while (!running.isEmpty()) {
        queue.finish(running.remove());
      }
      reportUsage("idle again", measureLiveBytes() - baselineBytes);
    } finally {
      Reference.reachabilityFence(messages);
      Reference.reachabilityFence(queue);
    }
  }

  private static void reportUsage(String state, long bytes) {
    System.out.printf(
        "%,d sessions %s: %.1f bytes each%n", SESSION_COUNT, state, 1.0 * bytes / SESSION_COUNT);
  }

  private static long measureLiveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
