package dev.laneway.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class FairnessAndSuspensionTest {
  private final ManualTimers timers = new ManualTimers();
  private final List<Run<String>> runs = new ArrayList<>();
  private final List<String> turns = new ArrayList<>();
  private final List<String> deniedSessions = new ArrayList<>();
  private final List<String> removals = new ArrayList<>();
  private final Map<String, WaitReason> waitReasons = new HashMap<>();
  private final Dispatcher<String> dispatcher =
      new Dispatcher<>(
          new QueueOptions(
              Map.of("main", 1), Duration.ofSeconds(5), QueueOptions.DEFAULTS.watchdog()),
          timers,
          this::recordEffect,
          new DispatcherHooks<>() {
            @Override
            public Object getFairnessKey(Message<String> message) {
              return message.sender();
            }

            @Override
            public boolean tryAdmit(String session, String lane) {
              return !deniedSessions.contains(session);
            }

            @Override
            public void onWait(Message<String> message, WaitReason reason) {
              waitReasons.put(message.id(), reason);
            }
          });

  @Test
  void lane_floodingSender_delaysNewSenderByOneRun() {
    IntStream.range(0, 5)
        .forEach(index -> submit("topic " + index, "flooder", "f" + index, Mode.FOLLOWUP));
    submit("a", "ann", "a0", Mode.FOLLOWUP);
    submit("b", "bob", "b0", Mode.FOLLOWUP);

    assertThat(dispatcher.lanes().getFirst().waiting())
        .containsExactly("topic 1", "a", "b", "topic 2", "topic 3", "topic 4");
    finishAllRuns();
    assertThat(turns).containsExactly("f0", "f1", "a0", "b0", "f2", "f3", "f4");
  }

  @Test
  void offerPermit_deniedSessions_startsOnlyTheAdmittedOne() {
    deniedSessions.addAll(List.of("a", "b"));
    submit("a", "ann", "a0", Mode.FOLLOWUP);
    submit("b", "bob", "b0", Mode.FOLLOWUP);
    dispatcher.offerPermit("b");
    assertThat(dispatcher.getFreePermitCount("main")).isOne();

    deniedSessions.remove("b");
    dispatcher.offerPermit("b");
    deniedSessions.clear();
    dispatcher.offerPermit("a");

    assertThat(turns).containsExactly("b0");
    assertThat(dispatcher.lanes().getFirst().waiting()).containsExactly("a");
  }

  @Test
  void submit_admittedBehindDeniedSession_takesFreePermit() {
    deniedSessions.add("a");
    submit("a", "ann", "a0", Mode.FOLLOWUP);
    submit("b", "bob", "b0", Mode.FOLLOWUP);

    assertThat(turns).containsExactly("b0");
  }

  @Test
  void lane_oneWaitingRunPerSender_isFifo() {
    List.of("ann", "bob", "cem").forEach(sender -> submit(sender, sender, sender, Mode.FOLLOWUP));
    submit("ann 2", "ann", "ann again", Mode.FOLLOWUP);
    submit("dan", "dan", "dan", Mode.FOLLOWUP);

    finishAllRuns();

    assertThat(turns).containsExactly("ann", "bob", "cem", "ann again", "dan");
  }

  @Test
  void commandQueue_withFairnessKey_alternatesBetweenKeys() {
    var releaseLatch = new CountDownLatch(1);
    List<String> handled = new CopyOnWriteArrayList<>();
    try (CommandQueue<String, Boolean> queue =
        CommandQueue.<String, Boolean>builder(
                turn -> {
                  releaseLatch.await();
                  return handled.addAll(turn.messages());
                })
            .lane("main", 1)
            .fairnessKey(message -> message.charAt(0))
            .build()) {
      List.of("a1", "a2", "a3", "b1").forEach(message -> queue.submit(message, message));
      releaseLatch.countDown();
    }
    assertThat(handled).containsExactly("a1", "a2", "b1", "a3");
  }

  @Test
  void suspend_releasesPermitAndKeepsQueuePosition() {
    submit("a", "ann", "first", Mode.FOLLOWUP);
    submit("a", "ann", "second", Mode.FOLLOWUP);
    submit("b", "bob", "other", Mode.FOLLOWUP);

    dispatcher.suspend(runs.getFirst());
    finishAllRuns();
    timers.advance(Duration.ofHours(1));
    assertThat(turns).containsExactly("first", "other");
    assertThat(dispatcher.listSuspended("a")).extracting(Message::id).containsExactly("first");

    dispatcher.resumeSuspended("a");
    finishAllRuns();
    assertThat(turns).containsExactly("first", "other", "first", "second");
  }

  @Test
  void stop_suspendedMessage_cancelsItAndFreesSession() {
    submit("a", "ann", "first", Mode.FOLLOWUP);
    dispatcher.suspend(runs.getFirst());

    assertThat(dispatcher.stop("a", new Authority("ann", false)).cancelled()).hasSize(1);

    assertThat(dispatcher.isIdle()).isTrue();
  }

  @Test
  void interrupt_suspendedMessage_displacesItAndRuns() {
    submit("a", "ann", "first", Mode.FOLLOWUP);
    dispatcher.suspend(runs.getFirst());

    submit("a", "ann", "second", Mode.INTERRUPT);

    assertThat(removals).containsExactly("first INTERRUPTED");
    assertThat(turns).containsExactly("first", "second");
  }

  @Test
  void steer_whileSuspended_isOfferedToResumedRun() {
    submit("a", "ann", "first", Mode.STEER);
    dispatcher.suspend(runs.getFirst());
    submit("a", "ann", "steer", Mode.STEER);

    dispatcher.resumeSuspended("a");

    assertThat(dispatcher.takeSteers(runs.getLast()).messages())
        .extracting(Message::id)
        .containsExactly("steer");
  }

  @Test
  void removeSuspended_startsNextMessage() {
    submit("a", "ann", "first", Mode.FOLLOWUP);
    submit("a", "ann", "second", Mode.FOLLOWUP);
    dispatcher.suspend(runs.getFirst());

    assertThat(dispatcher.removeSuspended("a").all())
        .extracting(Message::id)
        .containsExactly("first");

    assertThat(turns).containsExactly("first", "second");
  }

  @Test
  void watchdog_stallThatSuspends_keepsMessage() {
    submit("a", "ann", "first", Mode.FOLLOWUP);
    runs.getFirst().suspendOnStall(() -> true);

    timers.advance(Duration.ofMinutes(10));

    assertThat(removals).isEmpty();
    assertThat(dispatcher.listSuspended("a")).extracting(Message::id).containsExactly("first");
    assertThat(dispatcher.lanes().getFirst().running()).isEmpty();
  }

  @Test
  void onWait_reportsEachCause() {
    submit("a", "ann", "running", Mode.FOLLOWUP);
    submit("a", "ann", "behind run", Mode.FOLLOWUP);
    submit("b", "bob", "in lane", Mode.FOLLOWUP);
    submit("b", "bob", "behind message", Mode.FOLLOWUP);
    assertThat(waitReasons)
        .containsOnly(
            Map.entry("behind run", new WaitReason.ActiveRun()),
            Map.entry("in lane", new WaitReason.LaneFull("main")),
            Map.entry("behind message", new WaitReason.EarlierMessages()));

    dispatcher.finish(runs.getFirst());
    assertThat(waitReasons).containsEntry("behind run", new WaitReason.LaneFull("main"));

    dispatcher.suspend(runs.getLast());
    submit("b", "bob", "behind suspended", Mode.FOLLOWUP);
    assertThat(waitReasons).containsEntry("behind suspended", new WaitReason.Suspended());
  }

  private void submit(String session, String sender, String id, Mode mode) {
    dispatcher.submit(
        session,
        new Message<>(
            id,
            id,
            new Authority(sender, false),
            "",
            new QueueSettings(mode, Duration.ZERO, 20, DropPolicy.NEW),
            RunSpec.MAIN));
  }

  private void finishAllRuns() {
    while (runs.getLast().isActive()) {
      dispatcher.finish(runs.getLast());
    }
  }

  private void recordEffect(Effect<String> effect) {
    if (effect instanceof Effect.Start<String> start) {
      runs.add(start.run());
      turns.add(start.turn().all().getFirst().id());
    } else if (effect instanceof Effect.Removed<String> removed) {
      removals.add(removed.message().id() + " " + removed.cause());
    }
  }
}
