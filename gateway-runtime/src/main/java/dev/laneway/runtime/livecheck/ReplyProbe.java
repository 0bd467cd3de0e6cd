package dev.laneway.runtime.livecheck;

import dev.laneway.pipeline.api.AccountProbes;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Collects the reply, the button press and the delivery failures of a live check. Any message in
 * the chat counts as a reply, but only the check's code is kept from the agent.
 */
final class ReplyProbe implements AccountProbes.Probe {
  private final String chat;
  private final String senderId;
  private final String code;
  private final Map<String, String> failuresByMessageId = new ConcurrentHashMap<>();
  private volatile @Nullable InboundMessage reply;
  private volatile @Nullable InboundMessage press;

  /**
   * Creates a probe.
   *
   * @param senderId {@code chat} as a sender id, because some platforms send to a phone number but
   *     report a different chat id
   */
  ReplyProbe(String chat, String senderId, String code) {
    this.chat = chat;
    this.senderId = senderId;
    this.code = code;
  }

  String getCode() {
    return code;
  }

  String getButtonId() {
    return "live-check-" + code;
  }

  @Override
  public boolean claimMessage(InboundMessage message) {
    Optional<String> buttonId = ButtonPress.findButtonId(message);
    if (buttonId.isPresent()) {
      boolean isOwnButton = buttonId.get().equals(getButtonId());
      if (isOwnButton) {
        press = message;
      }
      return isOwnButton;
    }
    boolean isCode = message.text().strip().equals(code);
    if (isCode || (reply == null && isInChat(message))) {
      reply = message;
    }
    return isCode;
  }

  private boolean isInChat(InboundMessage message) {
    return message.address().chat().equals(chat)
        || (message.conversation() instanceof Conversation.Direct
            && (message.sender().id().equals(senderId)
                || message.sender().aliases().contains(senderId)));
  }

  @Override
  public void onDeliveryFailed(String sentMessageId, String reason) {
    failuresByMessageId.put(sentMessageId, reason);
  }

  Optional<InboundMessage> findReply() {
    return Optional.ofNullable(reply);
  }

  Optional<InboundMessage> findPress() {
    return Optional.ofNullable(press);
  }

  Optional<String> findDeliveryFailure(String sentMessageId) {
    return Optional.ofNullable(failuresByMessageId.get(sentMessageId));
  }
}
