package dev.laneway.queue;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.queue.MessageOutcome.Answered;
import dev.laneway.queue.MessageOutcome.Failed;
import dev.laneway.queue.MessageOutcome.Removed;
import dev.laneway.queue.MessageOutcome.Summarized;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class CommandQueueTest {
  private final Semaphore handlerStarted = new Semaphore(0);
  private final CountDownLatch releaseLatch = new CountDownLatch(1);

  /**
   * Returns the turn's messages and steering messages. The message "hold" first blocks on {@link
   * #releaseLatch}.
   */
  private String echoMessages(Turn<String, String> turn) throws InterruptedException {
    if (turn.messages().contains("hold")) {
      handlerStarted.release();
      releaseLatch.await();
    }
    return Stream.of(turn.overflow(), turn.messages(), turn.takeSteers())
        .flatMap(List::stream)
        .collect(joining(" "));
  }

  private CommandQueueBuilder<String, String> newEchoBuilder() {
    return CommandQueue.<String, String>builder(this::echoMessages).debounce(Duration.ofMillis(1));
  }

  @Test
  void takeSteers_steeredMessage_sharesRunOutcome() throws Exception {
    try (var queue = newEchoBuilder().build()) {
      var first = queue.submit("chat", "hold");
      handlerStarted.acquire();
      var second = queue.submit("chat", "more");
      releaseLatch.countDown();
      assertThat(first.get()).isEqualTo(second.get()).isEqualTo(new Answered<>("hold more"));
    }
  }

  @Test
  void submit_overCap_summarizesOldest() throws Exception {
    try (var queue = newEchoBuilder().mode(Mode.COLLECT).cap(1, DropPolicy.SUMMARIZE).build()) {
      queue.submit("chat", "hold");
      var summarized = queue.submit("chat", "old");
      var retained = queue.submit("chat", "new");
      releaseLatch.countDown();
      assertThat(summarized.get()).isEqualTo(new Summarized<>("old new"));
      assertThat(retained.get()).isEqualTo(new Answered<>("old new"));
    }
  }

  @Test
  void submit_interruptMode_interruptsOnlyActiveHandler() throws Exception {
    try (var queue = newEchoBuilder().abortGrace(Duration.ofDays(1)).build()) {
      var old = queue.submit("chat", "hold");
      handlerStarted.acquire();
      assertThat(queue.submit("chat", "now", Mode.INTERRUPT).get())
          .isEqualTo(new Answered<>("now"));
      assertThat(old.get()).isEqualTo(new Removed<>(Cause.INTERRUPTED));
    }
  }

  @Test
  void stop_handlerIgnoresInterrupt_releasesSessionAfterGrace() throws Exception {
    var blocker = new Semaphore(0);
    CommandQueue.Handler<String, String> uninterruptibleHandler =
        turn -> {
          if (turn.messages().contains("hang")) {
            handlerStarted.release();
            blocker.acquireUninterruptibly();
          }
          return "done";
        };
    try (var queue =
        CommandQueue.builder(uninterruptibleHandler).abortGrace(Duration.ofMillis(1)).build()) {
      queue.submit("chat", "hang");
      handlerStarted.acquire();
      assertThat(queue.stop("chat")).isEqualTo(1);
      assertThat(queue.submit("chat", "next").get()).isEqualTo(new Answered<>("done"));
    } finally {
      blocker.release();
    }
  }

  @Test
  void cancel_withoutInterrupt_removesOnlyPendingMessage() throws Exception {
    try (var queue = newEchoBuilder().build()) {
      var running = queue.submit("chat", "hold");
      handlerStarted.acquire();
      assertThat(queue.submit("chat", "never mind").cancel(false)).isTrue();
      assertThat(running.cancel(false)).isFalse();
      releaseLatch.countDown();
      assertThat(running.get()).isEqualTo(new Answered<>("hold"));
    }
  }

  @Test
  void submit_blockedHandler_isAbortedByTimeoutOrWatchdog() throws Exception {
    var reported = new CompletableFuture<Diagnosis>();
    Duration shortTimeout = Duration.ofMillis(10);
    try (var timeoutQueue = newEchoBuilder().timeout(shortTimeout).noWatchdog().build();
        var watchdogQueue =
            newEchoBuilder().watchdog(shortTimeout, shortTimeout, reported::complete).build()) {
      assertThat(timeoutQueue.submit("chat", "hold").get())
          .isEqualTo(new Removed<>(Cause.TIMED_OUT));
      assertThat(watchdogQueue.submit("chat", "hold").get())
          .isEqualTo(new Removed<>(Cause.STALLED));
      assertThat(reported.get().recovery()).isEqualTo(Diagnosis.Recovery.ABORTED);
    }
  }

  @Test
  void submit_handlerThrowsOrExecutorRejects_failsOnlyThatRun() throws Exception {
    var error = new RejectedExecutionException("no");
    CommandQueue.Handler<String, String> throwingHandler =
        _ -> {
          throw error;
        };
    Executor rejectingExecutor =
        _ -> {
          throw error;
        };
    try (var throwingQueue = CommandQueue.builder(throwingHandler).build();
        var rejectingQueue = newEchoBuilder().executor(rejectingExecutor).build()) {
      for (var queue : List.of(throwingQueue, rejectingQueue, throwingQueue, rejectingQueue)) {
        assertThat(queue.submit("chat", "hello").get()).isEqualTo(new Failed<>(error));
      }
    }
  }

  @Test
  void call_singlePermit_runsChildAndRejectsCycle() throws Exception {
    CommandQueue.Handler<String, Object> callingHandler =
        turn ->
            switch (turn.messages().getFirst()) {
              case "leaf" -> "leaf";
              case "call" -> turn.call("child", "leaf");
              default -> turn.call(turn.session(), "leaf");
            };
    try (var queue = CommandQueue.builder(callingHandler).lane("main", 1).build()) {
      assertThat(queue.submit("parent", "call").get())
          .isEqualTo(new Answered<>(new Answered<>("leaf")));
      assertThat(queue.submit("parent", "loop").get()).isInstanceOf(Failed.class);
    }
  }

  @Test
  void submit_concurrently_preservesOrderAndLaneCap() {
    int messagesPerSession = 2000;
    int[] expectedPayloads = new int[8];
    var running = new AtomicInteger();
    CommandQueue.Handler<Integer, Boolean> checkingHandler =
        turn -> {
          boolean underCap = running.incrementAndGet() <= 3;
          boolean inOrder =
              turn.messages().getFirst() == expectedPayloads[Integer.parseInt(turn.session())]++;
          running.decrementAndGet();
          return underCap && inOrder;
        };
    var outcomes = new ConcurrentLinkedQueue<CompletableFuture<MessageOutcome<Boolean>>>();
    try (var pool = Executors.newFixedThreadPool(8);
        var queue =
            CommandQueue.builder(checkingHandler)
                .mode(Mode.FOLLOWUP)
                .debounce(Duration.ZERO)
                .cap(messagesPerSession, DropPolicy.NEW)
                .lane("main", 3)
                .executor(pool)
                .build();
        var senders = Executors.newFixedThreadPool(4)) {
      for (int session = 0; session < expectedPayloads.length; session++) {
        String key = Integer.toString(session);
        senders.execute(() ->
            IntStream.range(0, messagesPerSession)
                .forEach(i -> outcomes.add(queue.submit(key, i))));
      }
    }
    assertThat(outcomes.stream().map(outcome -> outcome.getNow(null)))
        .hasSize(messagesPerSession * expectedPayloads.length)
        .containsOnly(new Answered<>(true));
  }

  @Test
  void close_waitsForLastFuture() {
    for (int round = 0; round < 2000; round++) {
      CompletableFuture<?> outcome;
      try (var queue = newEchoBuilder().noWatchdog().build()) {
        outcome = queue.submit("chat", "hello");
      }
      assertThat(outcome).isDone();
    }
  }

  @Test
  void submit_fromTimerThreadCallback_firesTimeout() throws Exception {
    try (var queue = newEchoBuilder().timeout(Duration.ofMillis(5)).build()) {
      var second =
          queue
              .submit("one", "hold")
              .thenCompose(_ -> {
                var next = queue.submit("two", "hold");
                LockSupport.parkNanos(1);
                return next;
              });
      assertThat(second.get(10, TimeUnit.SECONDS)).isEqualTo(new Removed<>(Cause.TIMED_OUT));
    }
  }

  @Test
  void submit_sessionBecomesIdle_releasesKey() throws Exception {
    try (var queue = newEchoBuilder().executor(Runnable::run).build()) {
      String session = UUID.randomUUID().toString();
      var key = new WeakReference<>(session);
      queue.submit(session, "hello").get();
      session = null;
      System.gc();
      assertThat(key.get()).isNull();
    }
  }

  @Test
  void submit_directExecutorWithLongBacklog_doesNotRecurse() throws Exception {
    int backlogSize = 20_000;
    try (var queue =
        newEchoBuilder()
            .mode(Mode.FOLLOWUP)
            .debounce(Duration.ZERO)
            .cap(backlogSize, DropPolicy.NEW)
            .executor(Runnable::run)
            .build()) {
      Thread.ofPlatform().start(() -> queue.submit("chat", "hold"));
      handlerStarted.acquire();
      var futures =
          IntStream.range(0, backlogSize).mapToObj(_ -> queue.submit("chat", "next")).toList();
      releaseLatch.countDown();

      assertThat(futures).map(CompletableFuture::join).containsOnly(new Answered<>("next"));
    }
  }

  @Test
  void submit_afterClose_throws() {
    var queue = newEchoBuilder().build();
    queue.close();
    assertThatThrownBy(() -> queue.submit("chat", "late"))
        .isInstanceOf(RejectedExecutionException.class);
  }
}
