package dev.laneway.telegram;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Draft;
import dev.laneway.plugin.channel.DraftContent;
import dev.laneway.plugin.channel.DraftOutlet;
import dev.laneway.plugin.channel.DraftRequest;
import dev.laneway.plugin.channel.Failure;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.telegram.telegrambots.meta.api.methods.botapimethods.BotApiMethod;
import org.telegram.telegrambots.meta.api.methods.send.SendMessageDraft;
import org.telegram.telegrambots.meta.api.methods.send.SendRichMessageDraft;
import org.telegram.telegrambots.meta.api.objects.richtext.InputRichMessage;

/** Streams answers with {@code sendMessageDraft}, which exists only for private chats. */
final class TelegramDrafts implements DraftOutlet {
  /** Telegram displays a draft for 30 seconds. */
  private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(20);

  private final BotApiClient api;
  private final Function<String, List<Chunk>> renderer;

  /** Set when a Bot API server that predates drafts has answered 404. */
  private final AtomicBoolean unsupported = new AtomicBoolean();

  TelegramDrafts(BotApiClient api, Function<String, List<Chunk>> renderer) {
    this.api = api;
    this.renderer = renderer;
  }

  @Override
  public Optional<Draft> createDraft(DraftRequest request) {
    return unsupported.get() || TelegramSender.isGroup(request.address().chat())
        ? Optional.empty()
        : Optional.of(new PrivateChatDraft(request));
  }

  private final class PrivateChatDraft implements Draft.Ephemeral {
    private final long chatId;
    private final @Nullable Integer threadId;

    /** Telegram requires a non-zero id, and animates the changes under one id. */
    private final int draftId;

    PrivateChatDraft(DraftRequest request) {
      chatId = Long.parseLong(request.address().chat());
      threadId = TelegramSender.getMessageThreadId(request.address());
      draftId = Math.floorMod(request.key().hashCode(), Integer.MAX_VALUE) + 1;
    }

    @Override
    public Duration getRenewalInterval() {
      return RENEWAL_INTERVAL;
    }

    @Override
    public String update(DraftContent content) throws ChannelException, InterruptedException {
      List<Chunk> chunks = renderer.apply(content.toMarkdownWithStatus());
      // A draft is as long as one message, so it displays the part that is being written.
      Chunk chunk = chunks.isEmpty() ? Chunk.ofPlain("") : chunks.getLast();
      try {
        try {
          sendDraft(chunk);
        } catch (BotApiException e) {
          if (chunk.formatted() == null || !e.rejectsFormat(MessageBody.of(chunk))) {
            throw e;
          }
          sendDraft(Chunk.ofPlain(chunk.plain()));
        }
      } catch (BotApiException e) {
        if (e.getStatus() != 404) {
          throw e.toChannelException();
        }
        unsupported.set(true);
        throw new ChannelException(new Failure.Rejected(), e.getMessage(), e);
      }
      return Integer.toString(draftId);
    }

    private void sendDraft(Chunk chunk) throws BotApiException, InterruptedException {
      BotApiMethod<?> request =
          switch (MessageBody.of(chunk)) {
            case MessageBody.Text text ->
                new SendMessageDraft(
                    chatId, threadId, draftId, text.text(), text.parseMode(), text.entities());
            case MessageBody.Rich(InputRichMessage message) ->
                new SendRichMessageDraft(chatId, threadId, draftId, message);
          };
      // The SDK's validation would count HTML tags towards the length limit.
      api.callWithoutValidation(request.getMethod(), request);
    }
  }
}
