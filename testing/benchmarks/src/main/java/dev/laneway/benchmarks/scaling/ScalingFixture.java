package dev.laneway.benchmarks.scaling;

import static com.google.common.base.Preconditions.checkState;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.laneway.fakes.gateway.GatewayProcess;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.fakes.telegram.FakeTelegram;
import dev.laneway.fakes.telegram.SentTelegramMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** An unstarted gateway process with a fake model and a fake Telegram, and without rate limits. */
final class ScalingFixture implements AutoCloseable {
  static final String ANSWER = "The answer.";
  static final long OWNER = 1;
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  final FakeModel model = FakeModel.start();
  final FakeTelegram telegram = new FakeTelegram();
  final GatewayProcess gateway;
  private final Path home = Files.createTempDirectory("laneway-scaling");
  private final BlockingQueue<SentTelegramMessage> sentMessages = new LinkedBlockingQueue<>();
  private final BlockingQueue<JsonNode> terminalEvents = new LinkedBlockingQueue<>();
  private long lastId = 10_000;

  ScalingFixture(Path launcher) throws IOException {
    enableAnswers();
    telegram.onSend(sentMessages::add);
    gateway =
        new GatewayProcess(List.of(launcher.toString()), home)
            .withModel(model.getBaseUrl())
            .configure(
                """
                {limits: {messagesPerMinute: 0}, commands: {ownerAllowFrom: ['telegram:%d']},
                 models: {providers: {fake: {models: [{id: 'model', contextWindow: 2000000}]}}},
                 channels: {telegram: {botToken: '%s', apiRoot: '%s', pacing: false, historyLimit: 1000,
                   dmPolicy: 'open', allowFrom: ['*'], groupPolicy: 'open'}}}
                """
                    .formatted(OWNER, FakeTelegram.TOKEN, telegram.url()));
  }

  /** Merges {@code json} into the configuration, and starts the gateway. */
  void start(String json) {
    gateway
        .configure(json)
        .start()
        .getClient()
        .onEvent((event, payload) -> {
          if (event.equals("chat")
              && payload.has("outcome")
              && payload.path("sessionKey").asText().contains(":web-")) {
            terminalEvents.add(payload);
          }
        });
  }

  void enableAnswers() {
    model.setHandler(call -> call.sendAnswer(ANSWER));
  }

  /**
   * Answers only a prompt that contains {@code expected}, so that a feature that does nothing
   * fails.
   */
  void expectInPrompt(String expected) {
    model.setHandler(call ->
        call.sendAnswer(
            call.getLastText().contains(expected) ? ANSWER : "The prompt is incomplete."));
  }

  /** Returns an unused positive id for a user or a chat. */
  long allocateId() {
    return ++lastId;
  }

  void sendTelegramMessage(long chat, long user, String text) {
    telegram.deliverMessage(telegram.createMessage(chat, user, text));
  }

  /**
   * Sends a private message from each of {@code count} new users, and waits until all are stored.
   */
  void sendFromNewUsers(int count) throws InterruptedException {
    for (int index = 0; index < count; index++) {
      long user = allocateId();
      sendTelegramMessage(user, user, "hello");
    }
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!telegram.getUnconfirmedUpdates().isEmpty()) {
      checkState(System.nanoTime() < deadline, "the updates were not confirmed within %s", TIMEOUT);
      Thread.sleep(2);
    }
  }

  /**
   * Returns the next {@code count} Telegram messages that contain {@code substring}, and discards
   * the others.
   */
  List<SentTelegramMessage> awaitSends(String substring, int count) throws InterruptedException {
    List<SentTelegramMessage> matches = new ArrayList<>();
    while (matches.size() < count) {
      SentTelegramMessage message = takeNext(sentMessages);
      if (message.text().contains(substring)) {
        matches.add(message);
      }
    }
    return matches;
  }

  /** Returns the key of a new web chat session of the agent {@code agentId}. */
  String createSessionKey(String agentId) {
    return "agent:" + agentId + ":web-" + allocateId();
  }

  void sendWebMessage(String sessionKey, List<Map<String, String>> attachments) {
    gateway
        .getClient()
        .callMethod(
            "chat.send",
            Map.of(
                "sessionKey",
                sessionKey,
                "message",
                "hello",
                "idempotencyKey",
                "run-" + allocateId(),
                "attachments",
                attachments));
  }

  /** Waits until the next web chat message ends with an event that contains {@code expected}. */
  void awaitWebOutcome(String expected) throws InterruptedException {
    String event = takeNext(terminalEvents).toString();
    checkState(event.contains(expected), "expected %s in %s", expected, event);
  }

  /** Runs a turn in a new web chat session, which must end with {@link #ANSWER}. */
  void runWebTurn(String agentId) throws InterruptedException {
    sendWebMessage(createSessionKey(agentId), List.of());
    awaitWebOutcome(ANSWER);
  }

  /** Makes the model stream {@code fragments}, followed by {@link #ANSWER}. */
  void streamFragments(List<String> fragments) {
    model.setHandler(call -> {
      fragments.forEach(call::streamText);
      call.sendAnswer(ANSWER);
    });
  }

  void runCommand(String... arguments) {
    GatewayProcess.CommandResult result = gateway.runCommand(arguments);
    checkState(result.exitCode() == 0, "laneway %s failed: %s", arguments[0], result.stderr());
  }

  private <T> T takeNext(BlockingQueue<T> queue) throws InterruptedException {
    T next = queue.poll(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    if (next == null) {
      throw new IllegalStateException("no output within " + TIMEOUT + ":\n" + gateway.readLog());
    }
    return next;
  }

  @Override
  public void close() throws IOException {
    gateway.close();
    telegram.close();
    model.close();
    MoreFiles.deleteRecursively(home, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
