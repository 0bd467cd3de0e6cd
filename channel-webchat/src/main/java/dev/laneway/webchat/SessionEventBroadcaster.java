package dev.laneway.webchat;

import static java.util.Objects.requireNonNullElse;

import dev.laneway.plugin.Registration;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Broadcasts session events to the clients that are authorized and subscribed. */
final class SessionEventBroadcaster {
  private final Conversations conversations;
  private final InstantSource clock;
  private final Map<Client, Subscriber> subscribers = new ConcurrentHashMap<>();
  private final Subscriptions subscriptions = new Subscriptions();
  private final SharedEvent listChangedEvent = new SharedEvent("sessions.changed", Map.of());
  private final Map<RunKey, DeltaBuffer> deltaBuffers = new ConcurrentHashMap<>();
  private final Map<RunKey, List<AgentCall>> agentCalls = new ConcurrentHashMap<>();

  SessionEventBroadcaster(Conversations conversations, InstantSource clock) {
    this.clock = clock;
    this.conversations = conversations;
  }

  void addClient(Client client) {
    if (client.has(Scope.READ_OWN)) {
      getOrCreateSubscriber(client);
    }
  }

  /**
   * Returns the subscriber for {@code client}, creating it if the client connected before the
   * channel started.
   */
  Subscriber getOrCreateSubscriber(Client client) {
    Subscriber existing = subscribers.get(client);
    if (existing != null) {
      return existing;
    }
    var subscriber = new Subscriber(client, conversations, subscriptions);
    subscribers.put(client, subscriber);
    subscriptions.addSubscriber(subscriber);
    client.onClose(() -> {
      subscribers.remove(client);
      subscriptions.removeSubscriber(subscriber);
    });
    return subscriber;
  }

  /**
   * Forwards the events of {@code run} to {@code call} until the run ends or the registration is
   * closed.
   */
  Registration registerAgentCall(RunKey run, AgentCall call) {
    agentCalls.merge(
        run,
        List.of(call),
        (existingCalls, added) -> Stream.concat(existingCalls.stream(), added.stream()).toList());
    return () ->
        agentCalls.computeIfPresent(
            run,
            (_, currentCalls) -> {
              List<AgentCall> remainingCalls =
                  currentCalls.stream().filter(other -> !other.equals(call)).toList();
              return remainingCalls.isEmpty() ? null : remainingCalls;
            });
  }

  void broadcastEvent(SessionEvent event) {
    switch (event) {
      case SessionEvent.Delta delta -> broadcastDelta(delta);
      case SessionEvent.MessageEnded ended -> broadcastRunEnd(ended);
      case SessionEvent.Appended(String key, HistoryItem item)
          when item.entry() instanceof Entry.Assistant assistant
              && assistant.messageId().isEmpty() ->
          sendTerminalEvent(
              ChatEvent.ofUnsolicited(
                  new RunKey(key, "entry-" + item.position()),
                  assistant.text(),
                  assistant.files()));
      case SessionEvent.Notice(String key, String text) ->
          sendTerminalEvent(
              ChatEvent.ofUnsolicited(
                  new RunKey(key, "notice-" + UUID.randomUUID()), text, List.of()));
      default -> {}
    }
    sendSessionEvent(event.sessionKey(), () -> toSessionPayload(event));
    if (!(event instanceof SessionEvent.Delta)) {
      notifyListSubscribers(event.sessionKey());
    }
  }

  void broadcastChange(String sessionKey, SessionChange change) {
    sendSessionEvent(
        sessionKey,
        () ->
            Map.of(
                "sessionKey",
                sessionKey,
                "type",
                change == SessionChange.DELETED ? "deleted" : "updated"));
    notifyListSubscribers(sessionKey);
  }

  private void sendSessionEvent(String sessionKey, Supplier<Map<String, Object>> payload) {
    List<Subscriber> recipients = subscriptions.findSessionSubscribers(sessionKey);
    if (!recipients.isEmpty()) {
      var event = new SharedEvent("session", payload.get());
      recipients.forEach(subscriber -> subscriber.client.emitShared(event, true));
    }
  }

  private void notifyListSubscribers(String sessionKey) {
    for (Subscriber subscriber : subscriptions.pollListSubscribers(sessionKey)) {
      subscriber.client.emitShared(listChangedEvent, false);
    }
  }

  private void broadcastDelta(SessionEvent.Delta delta) {
    var run = new RunKey(delta.sessionKey(), delta.messageId());
    DeltaBuffer buffer = deltaBuffers.computeIfAbsent(run, _ -> new DeltaBuffer());
    boolean restart = buffer.appendDelta(delta.offset(), delta.text());
    String fullText = buffer.pollFullText(clock.millis());
    sendDelta(run, delta.text(), restart, fullText);
    agentCalls
        .getOrDefault(run, List.of())
        .forEach(call -> call.onDelta(delta.text(), restart, fullText));
  }

  private void sendDelta(RunKey run, String text, boolean restart, @Nullable String fullText) {
    var deltaOnly = new SharedEvent("chat", ChatEvent.ofDelta(run, text, restart, null));
    SharedEvent cumulative =
        fullText == null
            ? deltaOnly
            : new SharedEvent("chat", ChatEvent.ofDelta(run, text, restart, fullText));
    subscriptions.forEachChatSubscriber(
        run.sessionKey(),
        (subscriber, isParticipant) ->
            subscriber.client.emitShared(
                subscriber.deltaOnly ? deltaOnly : cumulative, isParticipant));
  }

  private void broadcastRunEnd(SessionEvent.MessageEnded ended) {
    RunKey run = RunKey.of(ended.status());
    ChatEvent terminal = ChatEvent.ofTerminal(ended.status(), ended.answer());
    DeltaBuffer buffer = deltaBuffers.remove(run);
    if (ended.answer() != null) {
      String answer = ended.answer().text();
      String remainingText = buffer == null ? answer : buffer.getUnstreamedSuffix(answer);
      if (!remainingText.isEmpty()) {
        sendDelta(run, remainingText, false, null);
      }
    }
    sendTerminalEvent(terminal);
    requireNonNullElse(agentCalls.remove(run), List.<AgentCall>of())
        .forEach(call -> call.onTerminalEvent(terminal));
  }

  private void sendTerminalEvent(ChatEvent terminal) {
    var run = new RunKey(terminal.sessionKey(), terminal.runId());
    var event = new SharedEvent("chat", terminal);
    subscriptions.forEachChatSubscriber(
        run.sessionKey(),
        (subscriber, isParticipant) -> subscriber.emitTerminalEvent(run, event, isParticipant));
  }

  private static Map<String, Object> toSessionPayload(SessionEvent event) {
    String key = event.sessionKey();
    return switch (event) {
      case SessionEvent.MessageChanged changed ->
          Map.of("sessionKey", key, "type", "message", "message", changed.status());
      case SessionEvent.MessageEnded ended ->
          Map.of("sessionKey", key, "type", "message", "message", ended.status());
      case SessionEvent.Appended appended ->
          Map.of(
              "sessionKey", key, "type", "entry", "entry", HistoryEntryPayload.of(appended.item()));
      case SessionEvent.Delta delta ->
          Map.of(
              "sessionKey",
              key,
              "type",
              "delta",
              "messageId",
              delta.messageId(),
              "offset",
              delta.offset(),
              "text",
              delta.text());
      case SessionEvent.ToolStarted tool ->
          Map.of(
              "sessionKey",
              key,
              "type",
              "tool",
              "messageId",
              tool.messageId(),
              "tool",
              tool.tool());
      case SessionEvent.Notice notice ->
          Map.of("sessionKey", key, "type", "notice", "text", notice.text());
    };
  }
}
