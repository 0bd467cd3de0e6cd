package dev.laneway.telegram;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.telegram.telegrambots.meta.api.methods.botapimethods.BotApiMethod;
import org.telegram.telegrambots.meta.api.methods.reactions.SetMessageReaction;
import org.telegram.telegrambots.meta.api.methods.send.SendChatAction;
import org.telegram.telegrambots.meta.api.methods.send.SendDocument;
import org.telegram.telegrambots.meta.api.methods.send.SendMessage;
import org.telegram.telegrambots.meta.api.methods.send.SendPhoto;
import org.telegram.telegrambots.meta.api.methods.send.SendRichMessage;
import org.telegram.telegrambots.meta.api.methods.updatingmessages.DeleteMessage;
import org.telegram.telegrambots.meta.api.methods.updatingmessages.EditMessageReplyMarkup;
import org.telegram.telegrambots.meta.api.methods.updatingmessages.EditMessageText;
import org.telegram.telegrambots.meta.api.objects.InputFile;
import org.telegram.telegrambots.meta.api.objects.LinkPreviewOptions;
import org.telegram.telegrambots.meta.api.objects.ReplyParameters;
import org.telegram.telegrambots.meta.api.objects.reactions.ReactionTypeEmoji;
import org.telegram.telegrambots.meta.api.objects.replykeyboard.InlineKeyboardMarkup;
import org.telegram.telegrambots.meta.api.objects.richtext.InputRichMessage;

/**
 * Sends messages to Telegram. The Bot API has no idempotency keys, so a retried send can be
 * duplicated.
 */
final class TelegramSender implements Outlet, ButtonOutlet {
  private static final int MAX_TEXT_LENGTH = 4096;
  private static final Capabilities CAPABILITIES =
      new Capabilities(
          Set.of(Capability.values()), MAX_TEXT_LENGTH, MAX_TEXT_LENGTH, Duration.ofSeconds(4));
  private static final Rate PRIVATE_RATE = new Rate(3, Duration.ofSeconds(1));

  private static final Rate GROUP_RATE = new Rate(5, Duration.ofSeconds(1), 20);

  private static final String NOT_MODIFIED = "message is not modified";
  private static final int MAX_PHOTO_BYTES = 10_000_000;
  private static final Set<String> PHOTO_TYPES = Set.of("image/jpeg", "image/png", "image/webp");
  private static final LinkPreviewOptions NO_PREVIEW =
      LinkPreviewOptions.builder().isDisabled(true).build();

  private final BotApiClient api;
  private final MessageIdCodec messageIds;
  private final BiFunction<String, Integer, List<Chunk>> renderer;
  private final TelegramDrafts drafts;

  TelegramSender(BotApiClient api, MessageIdCodec messageIds, boolean richMessages) {
    this.api = api;
    this.messageIds = messageIds;
    BiFunction<String, Integer, List<Chunk>> selected =
        richMessages ? RichMessageRenderer::render : TelegramHtml::render;
    this.renderer = selected;
    this.drafts = new TelegramDrafts(api, markdown -> selected.apply(markdown, MAX_TEXT_LENGTH));
  }

  @Override
  public Capabilities capabilities() {
    return CAPABILITIES;
  }

  @Override
  public Rate chatRate(String chat) {
    return isGroup(chat) ? GROUP_RATE : PRIVATE_RATE;
  }

  @Override
  public Optional<DraftOutlet> drafts() {
    return Optional.of(drafts);
  }

  @Override
  public Optional<ButtonOutlet> buttons() {
    return Optional.of(this);
  }

  @Override
  public List<Chunk> render(String markdown, int limit) {
    return renderer.apply(markdown, limit);
  }

  @Override
  public String send(Envelope envelope, Chunk chunk) throws ChannelException, InterruptedException {
    return sendMessage(envelope, chunk, null);
  }

  @Override
  public String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    return sendMessage(envelope, chunk, InlineKeyboards.createKeyboard(buttons));
  }

  private String sendMessage(
      Envelope envelope, Chunk chunk, @Nullable InlineKeyboardMarkup keyboard)
      throws ChannelException, InterruptedException {
    Address address = envelope.address();
    MessageBody body = MessageBody.of(chunk);
    BotApiMethod<?> request =
        switch (body) {
          case MessageBody.Text text ->
              SendMessage.builder()
                  .chatId(address.chat())
                  .messageThreadId(getMessageThreadId(address))
                  .replyParameters(createReplyParameters(envelope))
                  .replyMarkup(keyboard)
                  .text(text.text())
                  .parseMode(text.parseMode())
                  .entities(text.entities())
                  .linkPreviewOptions(NO_PREVIEW)
                  .build();
          case MessageBody.Rich(InputRichMessage message) ->
              SendRichMessage.builder()
                  .chatId(address.chat())
                  .messageThreadId(getMessageThreadId(address))
                  .replyParameters(createReplyParameters(envelope))
                  .replyMarkup(keyboard)
                  .richMessage(message)
                  .build();
        };
    try {
      JsonNode sent = api.callMethod(request, getTopicParameters(address));
      return messageIds.encodeId(sent.path("message_id").asInt());
    } catch (BotApiException e) {
      throw e.toChannelException(body);
    }
  }

  @Override
  public void removeButtons(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    OptionalInt telegramMessageId = messageIds.decodeId(messageId);
    if (telegramMessageId.isEmpty()) {
      return;
    }
    try {
      api.callMethod(
          EditMessageReplyMarkup.builder()
              .chatId(address.chat())
              .messageId(telegramMessageId.getAsInt())
              .build());
    } catch (BotApiException e) {
      if (!e.messageContains(NOT_MODIFIED) && !(e.getFailure() instanceof Failure.MessageGone)) {
        throw e.toChannelException();
      }
    }
  }

  @Override
  public String sendFile(Envelope envelope, FileData file)
      throws ChannelException, InterruptedException {
    try {
      if (PHOTO_TYPES.contains(file.mediaType()) && file.bytes().length <= MAX_PHOTO_BYTES) {
        try {
          return sendPhoto(envelope, file);
        } catch (BotApiException e) {
          // Fall back to sendDocument, which accepts image dimensions that sendPhoto rejects.
          if (e.getStatus() != 400 || !(e.getFailure() instanceof Failure.Rejected)) {
            throw e;
          }
        }
      }
      return sendDocument(envelope, file);
    } catch (BotApiException e) {
      throw e.toChannelException();
    }
  }

  private String sendPhoto(Envelope envelope, FileData file)
      throws BotApiException, InterruptedException {
    SendPhoto request = new SendPhoto(envelope.address().chat(), toInputFile(file));
    request.setMessageThreadId(getMessageThreadId(envelope.address()));
    request.setReplyParameters(createReplyParameters(envelope));
    return messageIds.encodeId(
        api.callWithSdk(getTopicParameters(envelope.address()), sdk -> sdk.executeAsync(request))
            .getMessageId());
  }

  private String sendDocument(Envelope envelope, FileData file)
      throws BotApiException, InterruptedException {
    SendDocument request = new SendDocument(envelope.address().chat(), toInputFile(file));
    request.setMessageThreadId(getMessageThreadId(envelope.address()));
    request.setReplyParameters(createReplyParameters(envelope));
    return messageIds.encodeId(
        api.callWithSdk(getTopicParameters(envelope.address()), sdk -> sdk.executeAsync(request))
            .getMessageId());
  }

  @Override
  public void edit(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    var request =
        EditMessageText.builder()
            .chatId(address.chat())
            .messageId(
                messageIds
                    .decodeId(messageId)
                    .orElseThrow(() ->
                        new ChannelException(
                            new Failure.MessageGone(),
                            "message " + messageId + " belongs to another bot")));
    MessageBody body = MessageBody.of(chunk);
    try {
      api.callMethod(
          switch (body) {
            case MessageBody.Text text ->
                request
                    .text(text.text())
                    .parseMode(text.parseMode())
                    .entities(text.entities())
                    .linkPreviewOptions(NO_PREVIEW)
                    .build();
            case MessageBody.Rich(InputRichMessage message) -> request.richMessage(message).build();
          });
    } catch (BotApiException e) {
      if (!e.messageContains(NOT_MODIFIED)) {
        throw e.toChannelException(body);
      }
    }
  }

  @Override
  public void delete(Address address, String messageId)
      throws ChannelException, InterruptedException {
    OptionalInt telegramMessageId = messageIds.decodeId(messageId);
    if (telegramMessageId.isEmpty()) {
      return;
    }
    try {
      api.callMethod(new DeleteMessage(address.chat(), telegramMessageId.getAsInt()));
    } catch (BotApiException e) {
      if (!e.messageContains("message to delete not found")) {
        throw e.toChannelException();
      }
    }
  }

  @Override
  public void typing(Address address, String messageId)
      throws ChannelException, InterruptedException {
    // sendChatAction does not support a channel's direct messages chat.
    if (getDirectTopicId(address) != null) {
      return;
    }
    SendChatAction request = new SendChatAction(address.chat(), "typing");
    // Unlike sendMessage, sendChatAction requires the General topic's id.
    request.setMessageThreadId(address.thread() == null ? null : Integer.valueOf(address.thread()));
    callMethod(request);
  }

  @Override
  public void react(Address address, String messageId, Reaction reaction)
      throws ChannelException, InterruptedException {
    // The emoji that bots may use as reactions do not include an hourglass.
    String emoji =
        switch (reaction) {
          case QUEUED -> "👀";
          case STEERED -> "✍";
        };
    OptionalInt telegramMessageId = messageIds.decodeId(messageId);
    if (telegramMessageId.isPresent()) {
      SetMessageReaction request =
          new SetMessageReaction(address.chat(), telegramMessageId.getAsInt());
      request.setReactionTypes(List.of(ReactionTypeEmoji.builder().emoji(emoji).build()));
      callMethod(request);
    }
  }

  private JsonNode callMethod(BotApiMethod<?> request)
      throws ChannelException, InterruptedException {
    try {
      return api.callMethod(request);
    } catch (BotApiException e) {
      throw e.toChannelException();
    }
  }

  /** Returns the topic id, or null for the General topic, whose id Telegram rejects in a send. */
  static @Nullable Integer getMessageThreadId(Address address) {
    String thread = address.thread();
    return thread == null
            || getDirectTopicId(address) != null
            || (isGroup(address.chat()) && thread.equals(TelegramMessageMapper.GENERAL_TOPIC))
        ? null
        : Integer.valueOf(thread);
  }

  private @Nullable ReplyParameters createReplyParameters(Envelope envelope) {
    OptionalInt telegramMessageId = messageIds.decodeId(requireNonNullElse(envelope.replyTo(), ""));
    return telegramMessageId.isEmpty()
        ? null
        : ReplyParameters.builder()
            .messageId(telegramMessageId.getAsInt())
            .allowSendingWithoutReply(true)
            .build();
  }

  private static @Nullable Long getDirectTopicId(Address address) {
    String thread = address.thread();
    return thread != null && thread.startsWith(TelegramMessageMapper.DIRECT_TOPIC_PREFIX)
        ? Long.valueOf(thread.substring(TelegramMessageMapper.DIRECT_TOPIC_PREFIX.length()))
        : null;
  }

  /** The SDK's field for this parameter is an Integer, but a topic id can exceed 32 bits. */
  private static Map<String, Long> getTopicParameters(Address address) {
    Long topicId = getDirectTopicId(address);
    return topicId == null ? Map.of() : Map.of("direct_messages_topic_id", topicId);
  }

  private static InputFile toInputFile(FileData file) {
    return new InputFile(new ByteArrayInputStream(file.bytes()), file.name());
  }

  static boolean isGroup(String chat) {
    return chat.startsWith("-");
  }
}
