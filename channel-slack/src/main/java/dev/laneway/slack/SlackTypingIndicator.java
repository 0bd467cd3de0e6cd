package dev.laneway.slack;

import static com.slack.api.methods.RequestFormBuilder.toForm;

import com.slack.api.methods.Methods;
import com.slack.api.methods.request.agents.sessions.AgentsSessionsSetStatusRequest;
import com.slack.api.methods.request.assistant.threads.AssistantThreadsSetStatusRequest;
import com.slack.api.methods.request.reactions.ReactionsAddRequest;
import com.slack.api.methods.request.reactions.ReactionsRemoveRequest;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import okhttp3.FormBody;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Emulates the typing indicator, which Slack does not offer to bots, with a status in threads and a
 * reaction elsewhere. An agent session's status also shows Slack's Stop button.
 */
final class SlackTypingIndicator {
  private static final Logger log = LoggerFactory.getLogger(SlackTypingIndicator.class);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(3);
  private static final int CLEANUP_BATCH_SIZE = 5;
  private static final Duration NOT_AN_AGENT_COOLDOWN = Duration.ofMinutes(10);
  private static final String TYPING_EMOJI = "eyes";
  private static final Set<String> IGNORED_ERROR_CODES =
      Set.of("already_reacted", "no_reaction", "message_not_found");

  /**
   * A kind of indicator that does not expire promptly, so that it is persisted until it is removed.
   */
  private enum Kind {
    REACTION("working/", Methods.REACTIONS_REMOVE),
    SESSION_STATUS("processing/", Methods.AGENTS_SESSIONS_SET_STATUS);

    private final String keyPrefix;
    private final String removalMethod;

    Kind(String keyPrefix, String removalMethod) {
      this.keyPrefix = keyPrefix;
      this.removalMethod = removalMethod;
    }
  }

  /** An indicator on the message or thread {@code ts}. */
  private record Indicator(Kind kind, String chat, String ts) {
    String toStateKey() {
      return kind.keyPrefix + chat + "/" + ts;
    }
  }

  private final Map<Address, Indicator> activeIndicators = new ConcurrentHashMap<>();

  /** Indicators whose run has ended and that must still be removed. */
  private final Set<Indicator> staleIndicators = ConcurrentHashMap.newKeySet();

  private final Cooldown sessionCooldown;
  private final Map<String, Cooldown> cooldowns = new ConcurrentHashMap<>();
  private final SlackApiClient api;
  private final ChannelState state;
  private final InstantSource clock;

  SlackTypingIndicator(SlackApiClient api, ChannelState state, InstantSource clock) {
    this.api = api.withTimeout(CALL_TIMEOUT);
    this.state = state;
    this.clock = clock;
    this.sessionCooldown = new Cooldown(clock);
  }

  /** Blocks while loading the indicators that a previous process did not remove. */
  void loadStaleIndicators() {
    for (Kind kind : Kind.values()) {
      for (String key : state.withPrefix(kind.keyPrefix).keySet()) {
        String[] keySegments = key.split("/", 3);
        staleIndicators.add(new Indicator(kind, keySegments[1], keySegments[2]));
      }
    }
    staleIndicators.removeAll(activeIndicators.values());
  }

  void startTyping(Address address, String messageId)
      throws ChannelException, InterruptedException {
    Indicator active = activeIndicators.get(address);
    if ((active != null && active.kind() == Kind.REACTION)
        || startSession(address)
        || setStatus(address, "is thinking...")) {
      return;
    }
    if (SlackSender.isMessageTs(messageId)) {
      recordIndicator(address, new Indicator(Kind.REACTION, address.chat(), messageId));
      addReaction(address, messageId, TYPING_EMOJI);
    }
  }

  /**
   * Returns false if Slack has no agent session at {@code address}, as for an app without the
   * Agents feature.
   */
  private boolean startSession(Address address) throws ChannelException, InterruptedException {
    if (address.thread() == null || !sessionCooldown.isExpired()) {
      return false;
    }
    var indicator = new Indicator(Kind.SESSION_STATUS, address.chat(), address.thread());
    recordIndicator(address, indicator);
    try {
      callUnlessRateLimited(
          Methods.AGENTS_SESSIONS_SET_STATUS, createSessionForm(indicator, "processing"));
      return true;
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected)) {
        throw e;
      }
      log.debug("Slack declined an agent session: {}", e.getMessage());
      if (!SlackErrors.isLocalToChat(e)) {
        sessionCooldown.start(NOT_AN_AGENT_COOLDOWN);
      }
      activeIndicators.remove(address);
      state.remove(indicator.toStateKey());
      return false;
    }
  }

  /** Precedes the call that shows {@code indicator}, which may take effect even if it fails. */
  private void recordIndicator(Address address, Indicator indicator) {
    staleIndicators.remove(indicator);
    if (!indicator.equals(activeIndicators.put(address, indicator))) {
      state.put(indicator.toStateKey(), "");
    }
  }

  private static FormBody.Builder createSessionForm(Indicator indicator, String status) {
    return toForm(
        AgentsSessionsSetStatusRequest.builder()
            .channelId(indicator.chat())
            .threadTs(indicator.ts())
            .status(status)
            .build());
  }

  void stopTyping(Address address) throws ChannelException, InterruptedException {
    Indicator indicator = activeIndicators.remove(address);
    if (indicator == null) {
      setStatus(address, "");
    } else {
      staleIndicators.add(indicator);
      removeIndicator(indicator);
    }
  }

  /** Retries the removal of up to {@code CLEANUP_BATCH_SIZE} stale indicators. */
  void removeStaleIndicators() {
    try {
      for (Indicator indicator : staleIndicators.stream().limit(CLEANUP_BATCH_SIZE).toList()) {
        removeIndicator(indicator);
      }
    } catch (ChannelException e) {
      log.debug(
          "Could not remove a stale typing indicator; it will be retried: {}", e.getMessage());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void removeIndicator(Indicator indicator) throws ChannelException, InterruptedException {
    if (!getCooldown(indicator.kind().removalMethod).isExpired()) {
      return;
    }
    FormBody.Builder form =
        switch (indicator.kind()) {
          case REACTION ->
              toForm(
                  ReactionsRemoveRequest.builder()
                      .channel(indicator.chat())
                      .timestamp(indicator.ts())
                      .name(TYPING_EMOJI)
                      .build());
          case SESSION_STATUS -> createSessionForm(indicator, "active");
        };
    try {
      callUnlessRateLimited(indicator.kind().removalMethod, form);
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.Rejected)) {
        throw e;
      }
    }
    if (staleIndicators.remove(indicator)) {
      state.remove(indicator.toStateKey());
    }
  }

  private Cooldown getCooldown(String method) {
    return cooldowns.computeIfAbsent(method, _ -> new Cooldown(clock));
  }

  void addReaction(Address address, String messageId, String emoji)
      throws ChannelException, InterruptedException {
    if (SlackSender.isMessageTs(messageId)) {
      var request =
          ReactionsAddRequest.builder().channel(address.chat()).timestamp(messageId).name(emoji);
      callUnlessRateLimited(Methods.REACTIONS_ADD, toForm(request.build()));
    }
  }

  /** Returns false if Slack does not support a status at {@code address}. */
  private boolean setStatus(Address address, String status)
      throws ChannelException, InterruptedException {
    if (address.thread() == null) {
      return false;
    }
    var request =
        AssistantThreadsSetStatusRequest.builder()
            .channelId(address.chat())
            .threadTs(address.thread())
            .status(status);
    try {
      callUnlessRateLimited(Methods.ASSISTANT_THREADS_SET_STATUS, toForm(request.build()));
      return true;
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.Rejected) {
        return false;
      }
      throw e;
    }
  }

  /**
   * Calls {@code method} unless it is in a cooldown. Its rate limit is per workspace and
   * independent of posting, so after one 429 other chats skip the call instead of delaying their
   * replies.
   */
  private void callUnlessRateLimited(String method, FormBody.Builder form)
      throws ChannelException, InterruptedException {
    Cooldown cooldown = getCooldown(method);
    try {
      if (cooldown.isExpired()) {
        api.callMethod(method, form);
      }
    } catch (ChannelException e) {
      if (e.failure() instanceof Failure.RateLimited limited) {
        cooldown.start(limited.retryAfter());
        // The limit applies to this method only. RateLimited would pause the chat's answers too.
        throw new ChannelException(new Failure.Unavailable(), e.getMessage(), e);
      }
      if (!IGNORED_ERROR_CODES.contains(SlackErrors.getErrorCode(e))) {
        throw e;
      }
    }
  }
}
