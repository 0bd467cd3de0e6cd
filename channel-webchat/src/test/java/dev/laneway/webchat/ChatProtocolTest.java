package dev.laneway.webchat;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.webchat.ChatEvent.State;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ChatProtocolTest {
  private static final String KEY = "agent:main:x";

  private final FakeGateway gateway = new FakeGateway();
  private final FakeGateway.Connection client = gateway.new Connection("admin", Scope.ADMIN);

  private static AgentParams createAgentParams(@Nullable String key, @Nullable String agentId) {
    return new AgentParams(key, agentId, "hello", "run", List.of(), null, null, null, null, null);
  }

  private static ChatMutationMethods.SendParams createSendParams(String key, Upload... uploads) {
    return new ChatMutationMethods.SendParams(key, null, "hello", "run", List.of(uploads));
  }

  private static Entry.Assistant createAnswer(String text) {
    return new Entry.Assistant("run", text, List.of(), List.of());
  }

  private void publishRunEnd(Outcome outcome, Entry.Assistant answer) {
    gateway.eventListener.accept(
        new SessionEvent.MessageEnded(
            FakeGateway.createStatus(KEY, "run", Phase.ENDED, outcome), answer));
  }

  private void publishDelta(int offset, String text) {
    gateway.eventListener.accept(new SessionEvent.Delta(KEY, "run", offset, text));
  }

  @Test
  void send_queuedMessage_emitsEmptyDeltaAfterResponse() {
    client.callMethod("chat.send", createSendParams("x"));

    assertThat(gateway.receivedMessages)
        .containsExactly(
            InboundMessage.text(
                "run",
                Address.of(KEY),
                new Conversation.Named(KEY),
                new Sender("admin", "admin", Sender.Kind.ADMIN, Set.of()),
                "hello",
                true));
    assertThat(client.frames)
        .hasSize(2)
        .endsWith(ChatEvent.ofDelta(new RunKey(KEY, "run"), "", false, null));
  }

  @Test
  void agent_withAgentId_selectsAgent() {
    client.callMethod("agent", createAgentParams(null, "other"));

    assertThat(gateway.receivedMessages.getFirst().address().chat()).isEqualTo("agent:other:main");
  }

  @Test
  void send_runAlreadyEnded_emitsNoDelta() {
    gateway.onReceive =
        _ -> {
          publishRunEnd(Outcome.REFUSED, null);
          return completedFuture(
              new Receipt.Recorded(FakeGateway.createStatus(KEY, "run", Phase.QUEUED, null)));
        };
    client.callMethod("chat.send", createSendParams("x"));

    assertThat(client.getChatEvents()).extracting(ChatEvent::state).containsExactly(State.ERROR);
  }

  @ParameterizedTest
  @CsvSource({
    "ANSWERED,FINAL,'',",
    "SUMMARIZED,FINAL,'',",
    "HANDLED,FINAL,the reply,",
    "CANCELLED,ABORTED,'',the reason",
    "SUPERSEDED,ABORTED,'',the reason",
    "DROPPED,ERROR,'',the reason",
    "REFUSED,ERROR,'',the reason",
    "FAILED,ERROR,'',the reason"
  })
  void messageEnded_anyOutcome_emitsOneTerminalEvent(
      Outcome outcome, State state, String text, String errorMessage) {
    publishRunEnd(outcome, null);

    assertThat(client.getChatEvents())
        .singleElement()
        .extracting(ChatEvent::state, ChatEvent::extractText, ChatEvent::errorMessage)
        .containsExactly(state, text, errorMessage);
  }

  @Test
  void send_duplicate_replaysTerminalEventOncePerConnection() {
    publishRunEnd(Outcome.ANSWERED, createAnswer("done"));
    gateway.history.add(new HistoryItem(1, Instant.EPOCH, createAnswer("done")));
    gateway.onReceive =
        _ ->
            completedFuture(
                new Receipt.Duplicate(
                    FakeGateway.createStatus(KEY, "run", Phase.ENDED, Outcome.ANSWERED)));
    var reconnected = gateway.new Connection("admin", Scope.ADMIN);
    reconnected.callMethod("chat.send", createSendParams("x"));
    client.callMethod("chat.send", createSendParams("x"));

    for (var connection : List.of(client, reconnected)) {
      assertThat(connection.getChatEvents())
          .filteredOn(event -> event.state() == State.FINAL)
          .extracting(ChatEvent::extractText)
          .containsExactly("done");
    }
  }

  @Test
  void delta_cumulativeText_isThrottledOrOmitted() {
    var deltaOnlyClient = gateway.new Connection("lean", Scope.READ, Subscriber.DELTA_ONLY);
    IntStream.range(0, 20_000).forEach(i -> publishDelta(i * 10, "0123456789"));

    assertThat(client.getChatEvents().get(1).extractText()).isEqualTo("01234567890123456789");
    assertThat(
            client.getChatEvents().stream().mapToInt(event -> event.extractText().length()).sum())
        .isLessThan(20 * 200_000);
    assertThat(deltaOnlyClient.getChatEvents())
        .hasSize(20_000)
        .allMatch(event -> event.message() == null);
  }

  @Test
  void delta_afterToolCall_replacesTextAndSendsSuffix() {
    publishDelta(0, "Let me look.");
    publishDelta(0, "Found");
    publishRunEnd(Outcome.ANSWERED, createAnswer("Found it."));

    assertThat(client.getChatEvents())
        .extracting(ChatEvent::deltaText)
        .containsExactly("Let me look.", "Found", " it.", null);
    assertThat(client.getChatEvents().get(1))
        .extracting(ChatEvent::replace, ChatEvent::extractText)
        .containsExactly(true, "Found");
  }

  @Test
  void agent_earlyDelta_isBufferedUntilFirstResponse() {
    gateway.onReceive =
        _ -> {
          publishDelta(0, "Hel");
          return completedFuture(
              new Receipt.Recorded(FakeGateway.createStatus(KEY, "run", Phase.RUNNING, null)));
        };
    client.callMethod("agent", createAgentParams("x", null));
    publishRunEnd(Outcome.ANSWERED, createAnswer("Hello"));

    assertThat(
            client.frames.stream()
                .filter(frame -> !(frame instanceof ChatEvent))
                .map(Object::toString)
                .collect(joining("\n")))
        .containsSubsequence(
            "accepted", "phase=start", "delta=Hel", "delta=lo", "phase=end", "status=ok");
  }

  @Test
  void history_includesIdsAndOmitsToolData() {
    Stream.of(
            new Entry.User("run", "A", "", "hello", List.of()),
            new Entry.Assistant(
                "run", "", List.of(new ToolCall("1", "tool", "private")), List.of()),
            new Entry.ToolResult("1", "tool", "private", false),
            createAnswer("done"))
        .forEach(entry ->
            gateway.history.add(new HistoryItem(gateway.history.size() + 1, Instant.EPOCH, entry)));
    var page = new SessionQueryMethods.PageParams("x", null, null, null);

    assertThat(client.callMethod("chat.history", page).toString())
        .contains("idempotencyKey=run:user", "id=4, runId=run")
        .doesNotContain("private");
    assertThat(client.callMethod("session.open", page).toString())
        .contains("TOOL")
        .doesNotContain("private");
  }

  @Test
  void guest_foreignSession_isForbidden() {
    var guest = gateway.new Connection("guest-1", Scope.WRITE_OWN);
    var page = gateway.new Connection("guest-1", Scope.WRITE_OWN, Subscriber.SESSION_EVENTS);
    for (String key : List.of("x", "guest-12:main", "agent:other:guest-1:main")) {
      var history = new SessionQueryMethods.PageParams(key, null, null, null);
      Map.<String, Object>of(
              "chat.send",
              createSendParams(key),
              "agent",
              createAgentParams(key, null),
              "chat.edit",
              new ChatMutationMethods.EditParams(key, "run", "new"),
              "chat.abort",
              new ChatMutationMethods.AbortParams(key, null, null),
              "chat.history",
              history,
              "session.open",
              history,
              "session.entries",
              history,
              "chat.file",
              new SessionQueryMethods.FileParams(key, "1"),
              "sessions.describe",
              new SessionQueryMethods.KeyParams(key))
          .forEach((method, params) ->
              assertThatThrownBy(() -> page.callMethod(method, params), method)
                  .hasMessageContaining("a guest's session keys"));
    }
    page.callMethod("sessions.list", new SessionQueryMethods.ListParams(null, null));
    publishDelta(0, "private");
    publishRunEnd(Outcome.ANSWERED, createAnswer("private"));

    assertThat(guest.frames).isEmpty();
    assertThat(page.frames).isEmpty();
    guest.callMethod("chat.abort", new ChatMutationMethods.AbortParams("guest-1:main", null, null));
    assertThat(gateway.recordedArguments)
        .containsExactly("agent:main:guest-1:", new Requester("webchat:guest-1", false));
  }

  @Test
  void abortAndEdit_otherSendersMessage_areRejected() {
    gateway.stopResult = new Stopped(List.of(), true);
    gateway.messages.add(FakeGateway.createStatus(KEY, "run", Phase.QUEUED, null));

    assertThatThrownBy(() ->
            client.callMethod("chat.abort", new ChatMutationMethods.AbortParams("x", "run", null)))
        .hasMessageContaining("unauthorized");
    assertThatThrownBy(() ->
            client.callMethod("chat.edit", new ChatMutationMethods.EditParams("x", "run", "new")))
        .hasMessageContaining("only its sender");
    assertThat(gateway.recordedArguments).doesNotContain("new");
  }

  @Test
  void send_storeFailure_isNotAcknowledged() {
    gateway.onReceive = _ -> failedFuture(new IllegalStateException("the disk is full"));

    assertThatThrownBy(() -> client.callMethod("chat.send", createSendParams("x")))
        .hasMessageContainingAll("not stored", "the disk is full");
    assertThat(client.frames).isEmpty();
  }

  @Test
  void send_attachments_decodesThreeFormatsAndStripsDirectories() {
    client.callMethod(
        "chat.send",
        createSendParams(
            "x",
            new Upload("Text/Plain; charset=utf-8", "../../a.txt", "aG\r\nk=", null),
            new Upload(null, null, "data:image/png;base64,aGk=", null),
            new Upload(null, "C:\\b", null, new Upload.Source("image/gif", "aGk="))));

    assertThat(gateway.receivedMessages.getFirst().attachments())
        .map(attachment -> ((Attachment.Inline) attachment).file())
        .map(file ->
            file.name()
                + " "
                + file.mediaType()
                + " "
                + new String(file.bytes(), StandardCharsets.UTF_8))
        .containsExactly("a.txt text/plain hi", "attachment-2 image/png hi", "b image/gif hi");
    assertThatThrownBy(() ->
            client.callMethod(
                "chat.send",
                createSendParams("x", new Upload(null, "a", "https://files.example/a", null))))
        .hasMessage("the content of a is not valid base64");
    assertThatThrownBy(() ->
            client.callMethod(
                "chat.send",
                createSendParams("x", new Upload(null, "a", "A".repeat(14 << 20), null))))
        .hasMessageContaining("10 MiB");
  }

  @Test
  void pollFullText_slowStream_returnsTextAfterInterval() {
    var buffer = new DeltaBuffer();
    buffer.appendDelta(0, "x".repeat(5000));
    assertThat(buffer.pollFullText(0)).hasSize(5000);
    buffer.appendDelta(5000, "y");
    assertThat(buffer.pollFullText(499)).isNull();
    buffer.appendDelta(5001, "z");
    assertThat(buffer.pollFullText(500)).endsWith("xyz");
  }

  @Test
  void notice_isEmittedAsSeparateRun() {
    var guest = gateway.new Connection("guest-1", Scope.WRITE_OWN);
    gateway.eventListener.accept(new SessionEvent.Notice(KEY, "Could not read a.pdf"));
    gateway.eventListener.accept(new SessionEvent.Notice(KEY, "Could not read a.pdf"));
    assertThat(client.getChatEvents())
        .hasSize(2)
        .allMatch(event -> event.state() == State.FINAL && event.extractText().contains("a.pdf"))
        .extracting(ChatEvent::runId)
        .doesNotHaveDuplicates();
    assertThat(guest.frames).isEmpty();
  }

  @Test
  void send_forwardedMessage_isAcknowledgedAsPending() {
    gateway.onReceive = _ -> completedFuture(new Receipt.Forwarded());
    assertThat(client.callMethod("chat.send", createSendParams("x")).toString())
        .contains("started");
    assertThat(client.getChatEvents()).containsExactly(ChatEvent.ofPending(new RunKey(KEY, "run")));
  }
}
