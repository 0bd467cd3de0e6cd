package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import org.junit.jupiter.api.Test;

final class DirectMessagesTopicTest extends TelegramFixture {
  @Test
  void send_channelDirectMessage_usesSendersTopic() throws Exception {
    long topicId = 5_000_000_000L;
    var message = telegram.createMessage(GROUP_ID, USER_ID, "hi");
    message.putObject("direct_messages_topic").put("topic_id", topicId);
    telegram.deliverMessage(message);
    createChannel(createPollingConfig()).start();
    InboundMessage inbound = gateway.awaitMessages(1).getFirst();
    Outlet outlet = channel.outlet().orElseThrow();

    outlet.typing(inbound.address(), inbound.id());
    outlet.send(new Envelope(inbound.address(), null, "k", false), Chunk.ofPlain("hello"));
    outlet.sendFile(
        new Envelope(inbound.address(), null, "k", false),
        new FileData("a.txt", "text/plain", new byte[] {1}));

    assertThat(((Conversation.Room) inbound.conversation()).branch())
        .isEqualTo("topic:direct-" + topicId);
    assertThat(
            telegram.getCalls("sendMessage").getFirst().path("direct_messages_topic_id").asLong())
        .isEqualTo(topicId);
    assertThat(
            telegram.getCalls("sendDocument").getFirst().path("direct_messages_topic_id").asLong())
        .isEqualTo(topicId);
  }
}
