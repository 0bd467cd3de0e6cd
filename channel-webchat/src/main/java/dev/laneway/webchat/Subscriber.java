package dev.laneway.webchat;

import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.server.Client;
import dev.laneway.plugin.server.MethodException;
import dev.laneway.plugin.server.MethodException.Code;
import dev.laneway.plugin.server.Scope;
import dev.laneway.plugin.server.SharedEvent;
import dev.laneway.plugin.session.Conversations;
import dev.laneway.plugin.session.Requester;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;

/** A connected client, with its session permissions and its event format. */
final class Subscriber {
  /** Capability: the client concatenates {@code deltaText} and needs no cumulative message. */
  static final String DELTA_ONLY = "laneway.delta-only";

  /**
   * Capability: the client receives the {@code session} events of its open session instead of
   * {@code chat} events.
   */
  static final String SESSION_EVENTS = "laneway.session-events";

  static final int MAX_KEY_LENGTH = 256;
  private static final int MAX_ENDED_RUNS = 256;

  final Client client;
  final boolean deltaOnly;
  final boolean usesSessionEvents;

  /** The prefix of the session keys that the client may access; empty for all sessions. */
  final String keyPrefix;

  private final Conversations conversations;
  private final SequencedSet<RunKey> endedRuns = new LinkedHashSet<>();
  private final Subscriptions subscriptions;

  Subscriber(Client client, Conversations conversations, Subscriptions subscriptions) {
    this.subscriptions = subscriptions;
    this.client = client;
    this.conversations = conversations;
    deltaOnly = client.declares(DELTA_ONLY);
    usesSessionEvents = client.declares(SESSION_EVENTS);
    keyPrefix = client.has(Scope.READ) ? "" : conversations.canonicalKey(client.id()) + ":";
  }

  /**
   * Validates and authorizes {@code rawKey}, subscribes to its session and returns the canonical
   * key.
   *
   * @throws MethodException if the key is invalid or forbidden
   */
  String accessSession(String rawKey) {
    if (rawKey.isBlank()
        || rawKey.length() > MAX_KEY_LENGTH
        || rawKey.chars().anyMatch(Character::isISOControl)) {
      throw new MethodException(
          Code.INVALID_REQUEST,
          "a session key must be a single line of 1 to " + MAX_KEY_LENGTH + " characters");
    }
    String key;
    try {
      key = conversations.canonicalKey(rawKey);
    } catch (IllegalArgumentException e) {
      throw new MethodException(Code.INVALID_REQUEST, String.valueOf(e.getMessage()));
    }
    if (!key.startsWith(keyPrefix)) {
      throw new MethodException(
          Code.FORBIDDEN, "a guest's session keys must start with " + keyPrefix);
    }
    subscriptions.subscribeToKey(this, key);
    return key;
  }

  Sender toSender() {
    return new Sender(
        client.id(),
        client.name(),
        client.has(Scope.ADMIN) ? Sender.Kind.ADMIN : Sender.Kind.PERSON,
        Set.of());
  }

  Requester toRequester() {
    return new Requester(WebChatPlugin.ID + ":" + client.id(), client.has(Scope.ADMIN));
  }

  void subscribeToAll() {
    subscriptions.subscribeToAll(this);
  }

  void openSession(String sessionKey) {
    subscriptions.openSession(this, sessionKey);
  }

  void subscribeToListChange() {
    subscriptions.subscribeToListChange(this);
  }

  /**
   * Sends the terminal event of {@code run} and records it, so that a replay does not repeat it.
   */
  synchronized void emitTerminalEvent(RunKey run, SharedEvent event, boolean isUrgent) {
    endedRuns.addLast(run);
    if (endedRuns.size() > MAX_ENDED_RUNS) {
      endedRuns.removeFirst();
    }
    client.emitShared(event, isUrgent);
  }

  /** Sends {@code event} unless this connection has received the terminal event of {@code run}. */
  synchronized void emitUnlessEnded(RunKey run, ChatEvent event) {
    if (endedRuns.contains(run)) {
      return;
    }
    if (event.state() == ChatEvent.State.DELTA) {
      client.emit("chat", event);
    } else {
      emitTerminalEvent(run, new SharedEvent("chat", event), true);
    }
  }
}
