package dev.laneway.plugin.channel;

import dev.laneway.plugin.session.Conversations.Destination;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A platform-neutral inbound message. A channel must filter out its own bot's messages.
 *
 * @param id the platform's id, unique within the chat and stable across redeliveries
 * @param text the text without a leading bot mention or a command's {@code @bot} suffix; native
 *     commands are normalized to {@code /name arguments}
 * @param addressed true if it mentions the bot, replies to the bot or is a native command. The
 *     gateway itself detects text commands such as {@code /stop}
 * @param quote the message that it replies to, or null
 * @param album the id shared by all messages of an album, or by forwards and their comment; else
 *     null. The gateway waits briefly for the sender's next message, and answers them together
 * @param sentAt when the platform's server received it, or null if unknown. Rate limits use it, so
 *     it must not come from the sender's device
 * @param deliverTo a chat of any account that also receives the answer, or null. It is ignored
 *     unless the conversation is {@link Conversation.Named} and the sender is a {@link
 *     Sender.Kind#ADMIN}
 */
public record InboundMessage(
    String id,
    Address address,
    Conversation conversation,
    Sender sender,
    String text,
    boolean addressed,
    @Nullable Quote quote,
    List<Attachment> attachments,
    @Nullable String album,
    @Nullable Instant sentAt,
    @Nullable Destination deliverTo) {

  /** Creates a message that is answered only in its own chat. */
  public InboundMessage(
      String id,
      Address address,
      Conversation conversation,
      Sender sender,
      String text,
      boolean addressed,
      @Nullable Quote quote,
      List<Attachment> attachments,
      @Nullable String album,
      @Nullable Instant sentAt) {
    this(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        null);
  }

  public InboundMessage withDeliverTo(@Nullable Destination deliverTo) {
    return new InboundMessage(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        deliverTo);
  }

  /** Creates a message without a platform timestamp. */
  public InboundMessage(
      String id,
      Address address,
      Conversation conversation,
      Sender sender,
      String text,
      boolean addressed,
      @Nullable Quote quote,
      List<Attachment> attachments,
      @Nullable String album) {
    this(id, address, conversation, sender, text, addressed, quote, attachments, album, null);
  }

  public InboundMessage withSentAt(@Nullable Instant sentAt) {
    return new InboundMessage(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        deliverTo);
  }

  /** Returns the attachments that can be downloaded later, as a {@link Quote} needs them. */
  public static List<Attachment.Remote> filterRemote(List<Attachment> attachments) {
    return attachments.stream()
        .filter(Attachment.Remote.class::isInstance)
        .map(Attachment.Remote.class::cast)
        .toList();
  }

  public InboundMessage withContent(
      String text, @Nullable Quote quote, List<Attachment> attachments) {
    return new InboundMessage(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        deliverTo);
  }

  public InboundMessage withSender(Sender sender) {
    return new InboundMessage(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        deliverTo);
  }

  public InboundMessage withAlbum(@Nullable String album) {
    return new InboundMessage(
        id,
        address,
        conversation,
        sender,
        text,
        addressed,
        quote,
        attachments,
        album,
        sentAt,
        deliverTo);
  }

  /**
   * The message that is replied to.
   *
   * @param ours true if the bot sent it
   * @param text its whole text, or the part that the reply selects
   * @param attachments its files, which are downloaded with those of the reply
   * @param originalId the original's id if the channel does not know its content or author, else
   *     null. The gateway then quotes its own copy from the same chat, if it has one
   */
  public record Quote(
      Sender sender,
      boolean ours,
      String text,
      List<Attachment.Remote> attachments,
      @Nullable String originalId) {
    /** Creates a quote whose content is known. */
    public Quote(Sender sender, boolean ours, String text, List<Attachment.Remote> attachments) {
      this(sender, ours, text, attachments, null);
    }

    /** Creates a quote without attachments. */
    public Quote(Sender sender, boolean ours, String text) {
      this(sender, ours, text, List.of());
    }
  }

  /** Creates a message without a quote or attachments. */
  public static InboundMessage text(
      String id,
      Address address,
      Conversation conversation,
      Sender sender,
      String text,
      boolean addressed) {
    return new InboundMessage(
        id, address, conversation, sender, text, addressed, null, List.of(), null);
  }
}
