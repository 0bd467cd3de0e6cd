package dev.laneway.bot;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.session.MessageStatus;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One sender's view of a chat of a {@link TestChannel}. A method that sends returns the message's
 * id once it is stored. One that waits throws {@link AssertionError} on a timeout.
 */
public final class TestChat {
  private final TestPlatform platform;
  private final Address address;
  private final Conversation conversation;
  private final Sender sender;

  TestChat(TestPlatform platform, Address address, Conversation conversation, Sender sender) {
    this.platform = platform;
    this.address = address;
    this.conversation = conversation;
    this.sender = sender;
  }

  /** Sends {@code text}, and returns the bot's next message in this chat. */
  public String ask(String text) throws InterruptedException {
    sendMessage(text);
    return awaitReply();
  }

  /** Sends a message that addresses the bot. */
  public String sendMessage(String text, FileData... files) throws InterruptedException {
    return submitMessage(
        text, true, null, Stream.of(files).<Attachment>map(Attachment.Inline::new).toList());
  }

  /** Sends a group chat message that does not mention the bot, and so is only context. */
  public String sendUnaddressed(String text) throws InterruptedException {
    return submitMessage(text, false, null, List.of());
  }

  /** Sends {@code text} as a reply to the sender's earlier message {@code quotedText}. */
  public String sendWithQuote(String text, String quotedText) throws InterruptedException {
    return submitMessage(
        text, true, new InboundMessage.Quote(sender, false, quotedText), List.of());
  }

  /** Edits a message, and returns true if it was still waiting. */
  public boolean editMessage(String messageId, String text) throws InterruptedException {
    return platform.callInbox(inbox -> inbox.edit(address.chat(), messageId, text));
  }

  /**
   * Removes and returns the Markdown of the bot's next message in this chat: an answer, a command's
   * reply or a notice.
   */
  public String awaitReply() throws InterruptedException {
    return platform.awaitReply(address.chat());
  }

  /** Removes and returns the next file that the bot sends to this chat. */
  public FileData awaitFile() throws InterruptedException {
    return platform.awaitFile(address.chat());
  }

  /** Returns the final status of a message, with its outcome and reason. */
  public MessageStatus awaitOutcome(String messageId) throws InterruptedException {
    return platform.awaitOutcome(messageId);
  }

  /** Removes and returns the next state of the preview of the answer to {@code messageId}. */
  public String awaitPreview(String messageId) throws InterruptedException {
    return platform.awaitPreview(messageId);
  }

  /** Returns the states of that preview that {@link #awaitPreview} has not removed. */
  public List<String> getPreviews(String messageId) {
    return platform.getPreviews(messageId);
  }

  private String submitMessage(
      String text,
      boolean addressed,
      InboundMessage.@Nullable Quote quote,
      List<Attachment> attachments)
      throws InterruptedException {
    // Random ids stay unique when a new channel reuses a state directory.
    var message =
        new InboundMessage(
            UUID.randomUUID().toString(),
            address,
            conversation,
            sender,
            text,
            addressed,
            quote,
            attachments,
            null);
    platform.callInbox(inbox -> inbox.receive(message));
    return message.id();
  }
}
