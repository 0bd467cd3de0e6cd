package dev.laneway.queue;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A dispatcher on a manual clock. Each message's id equals its payload, and effects are logged as
 * strings.
 */
abstract class QueueFixture {
  static final Authority ANN = new Authority("ann", false);
  static final Authority BOB = new Authority("bob", false);
  static final Authority OWNER = new Authority("owner", true);
  static final String CHAT = "chat";

  final ManualTimers timers = new ManualTimers();
  final Map<String, Run<String>> runs = new HashMap<>();
  final List<Diagnosis> diagnoses = new ArrayList<>();
  private final List<String> effectLog = new ArrayList<>();
  final Dispatcher<String> dispatcher =
      new Dispatcher<>(QueueOptions.DEFAULTS, timers, this::recordEffect);

  // The settings of subsequent messages.
  QueueSettings settings = QueueSettings.DEFAULTS;
  RunSpec spec = RunSpec.MAIN;
  Authority sender = ANN;
  String audience = "thread";

  Effect.Start<String> lastStart;

  void setMode(Mode mode) {
    settings = settings.withMode(mode);
  }

  void setCap(int cap, DropPolicy drop) {
    settings = new QueueSettings(settings.mode(), settings.debounce(), cap, drop);
  }

  void setDebounce(Duration debounce) {
    settings = new QueueSettings(settings.mode(), debounce, settings.cap(), settings.drop());
  }

  void setLaneCaps(Map<String, Integer> caps) {
    QueueOptions defaults = QueueOptions.DEFAULTS;
    dispatcher.configure(new QueueOptions(caps, defaults.abortGrace(), defaults.watchdog()));
  }

  void setLanes(String... names) {
    spec = new RunSpec(List.of(names), spec.steering(), spec.timeout());
  }

  Message<String> createMessage(String text) {
    return new Message<>(text, text, sender, audience, settings, spec);
  }

  void send(String... texts) {
    for (String text : texts) {
      dispatcher.submit(CHAT, createMessage(text));
    }
  }

  void sendAs(Authority otherSender, String... texts) {
    Authority previousSender = sender;
    sender = otherSender;
    send(texts);
    sender = previousSender;
  }

  /** Submits one message to each of {@code sessions}, with the session key as its payload. */
  void sendTo(String... sessions) {
    for (String session : sessions) {
      dispatcher.submit(session, createMessage(session));
    }
  }

  /** Starts a run with message A and clears the effect log. */
  Run<String> startRun() {
    send("A");
    assertEffects("start A");
    return getRun();
  }

  Run<String> getRun() {
    return runs.get(CHAT);
  }

  void finishRun(String session) {
    dispatcher.finish(runs.get(session));
  }

  void advanceMillis(long millis) {
    timers.advance(Duration.ofMillis(millis));
  }

  /** Finishes the runs of {@link #CHAT} until it is idle. */
  void finishAllRuns() {
    while (!dispatcher.isIdle(CHAT)) {
      finishRun(CHAT);
      advanceMillis(500);
    }
  }

  /** Asserts and clears the effects logged since the previous call. */
  void assertEffects(String... expected) {
    assertThat(effectLog).containsExactly(expected);
    effectLog.clear();
  }

  void clearEffects() {
    effectLog.clear();
  }

  static String joinPayloads(Batch<String> batch) {
    String summary = batch.folded().isEmpty() ? "" : "[" + joinPayloads(batch.folded()) + "] ";
    return (summary + joinPayloads(batch.messages())).strip();
  }

  static String joinPayloads(List<Message<String>> messages) {
    return messages.stream().map(Message::payload).collect(joining(" "));
  }

  private void recordEffect(Effect<String> effect) {
    switch (effect) {
      case Effect.Start<String> start -> {
        lastStart = start;
        runs.put(start.run().session(), start.run());
        effectLog.add("start " + joinPayloads(start.turn()));
      }
      case Effect.SteersPending<String> _ -> effectLog.add("steers");
      case Effect.Abort<String> abort -> effectLog.add("abort " + abort.cause());
      case Effect.Rejoined<String> rejoined ->
          effectLog.add("rejoined " + rejoined.run().session());
      case Effect.Folded<String> folded -> effectLog.add("fold " + folded.message().id());
      case Effect.Requeued<String> requeued -> effectLog.add("requeue " + requeued.message().id());
      case Effect.Removed<String> removed ->
          effectLog.add(removed.message().id() + " " + removed.cause());
      case Effect.Idle<String> idle -> effectLog.add("idle " + idle.session());
      case Effect.Diagnosed<String> diagnosed -> diagnoses.add(diagnosed.diagnosis());
    }
  }
}
