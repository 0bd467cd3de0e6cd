package dev.laneway.telegram;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Crabline;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
class TelegramCrablineTest {
  @Test
  void channel_againstCrabline_receivesSendsEditsAndUploads(@TempDir Path tempDirectory)
      throws Exception {
    RecordingContext gateway = RecordingContext.create();
    try (Crabline crabline = new Crabline("telegram", tempDirectory);
        Channel channel =
            new TelegramPlugin()
                .create(createConfig(crabline.getServerInfo()), gateway.context())) {
      channel.start();
      crabline.injectMessage(Map.of("chatId", 7, "fromId", 7, "text", "hello"));
      gateway.awaitMessages(1);
      crabline.injectMessage(
          Map.of(
              "chatId",
              -1001234567890L,
              "fromId",
              7,
              "text",
              "in a topic",
              "isForum",
              true,
              "messageThreadId",
              55));
      List<InboundMessage> received = gateway.awaitMessages(2);
      assertThat(received).extracting(InboundMessage::text).containsExactly("hello", "in a topic");
      assertThat(gateway.disk().offered()).as("updates are confirmed, not repeated").isEqualTo(2);

      Outlet outlet = channel.outlet().orElseThrow();
      InboundMessage request = received.getLast();
      // Crabline omits is_topic_message, so the message maps to the General topic.
      Envelope envelope =
          new Envelope(new Address(request.address().chat(), "55"), request.id(), "key", false);
      outlet.typing(request.address(), request.id());
      List<Chunk> chunks =
          outlet.render(
              "**Bold** <T> & @someone\n\n```java\n" + "a < b; // 😀\n".repeat(700) + "```", 4096);
      String lastMessageId = "";
      for (Chunk chunk : chunks) {
        lastMessageId = outlet.send(envelope, chunk);
      }
      outlet.edit(request.address(), lastMessageId, Chunk.ofPlain("edited"));
      outlet.delete(request.address(), lastMessageId);
      outlet.sendFile(envelope, new FileData("notes.txt", "text/plain", new byte[] {'a'}));

      assertThat(crabline.readRecordedCalls())
          .filteredOn(
              call -> call.path("path").asText().toLowerCase(Locale.ROOT).endsWith("/sendmessage"))
          .hasSize(chunks.size())
          .hasSizeGreaterThan(2)
          .allSatisfy(call -> assertThat(call.at("/body/message_thread_id").asInt()).isEqualTo(55));
      assertThat(gateway.health().problems()).isEmpty();
    }
  }

  private static TelegramConfig createConfig(JsonNode serverInfo) {
    return TelegramFixture.createPollingConfig(
        serverInfo.path("botToken").asText(), URI.create(serverInfo.path("baseUrl").asText()), 30);
  }
}
