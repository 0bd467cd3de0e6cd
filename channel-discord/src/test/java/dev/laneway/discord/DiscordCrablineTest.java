package dev.laneway.discord;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Crabline;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.config.Secret;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class DiscordCrablineTest {
  private static final String USER_ID = "300000000000000001";
  private static final String PRIVATE_CHAT = "300000000000000002";
  private static final String THREAD = "300000000000000003";

  private final RecordingContext gateway = RecordingContext.create();

  @Test
  void channel_againstCrabline_receivesSendsAndBackfills(@TempDir Path tempDirectory)
      throws Exception {
    try (var crabline = new Crabline("discord", tempDirectory)) {
      JsonNode serverInfo = crabline.getServerInfo();
      String guild = serverInfo.at("/fixture/guildId").asText();
      String parent = serverInfo.at("/fixture/channelId").asText();
      var config =
          new DiscordConfig(
              new Secret(serverInfo.path("botToken").asText()),
              URI.create(serverInfo.at("/endpoints/apiRoot").asText()),
              null,
              true,
              false,
              true);
      try (Channel channel = new DiscordPlugin().create(config, gateway.context())) {
        channel.start();
        Polling.waitUntil("a session", gateway.health()::isAlive);
        crabline.injectMessage(
            Map.of("channelId", PRIVATE_CHAT, "senderId", USER_ID, "content", "hello"));
        gateway.awaitMessages(1);
        crabline.injectMessage(
            Map.of(
                "channelId",
                THREAD,
                "parentChannelId",
                parent,
                "guildId",
                guild,
                "senderId",
                USER_ID,
                "content",
                "<@" + serverInfo.path("botUserId").asText() + "> in a thread"));
        InboundMessage request = gateway.awaitMessages(2).getLast();
        assertThat(request.addressed()).isTrue();
        assertThat(request.conversation())
            .isEqualTo(
                new Conversation.Room(
                    "channel", parent, "thread:" + THREAD, List.of(guild, parent)));
        sendAndVerifyReply(channel.outlet().orElseThrow(), request, crabline);
      }

      crabline.injectMessage(
          Map.of("channelId", PRIVATE_CHAT, "senderId", USER_ID, "content", "while down"));
      try (Channel channel = new DiscordPlugin().create(config, gateway.context())) {
        channel.start();
        assertThat(gateway.awaitMessages(3))
            .extracting(InboundMessage::text)
            .containsExactly("hello", "in a thread", "while down");
      }
    }
  }

  private static void sendAndVerifyReply(Outlet outlet, InboundMessage request, Crabline crabline)
      throws Exception {
    outlet.typing(request.address(), request.id());
    outlet.react(request.address(), request.id(), Outlet.Reaction.STEERED);
    List<Chunk> chunks = outlet.render("**Long** answer 😀. ".repeat(300), 2000);
    String lastMessageId = "";
    for (Chunk chunk : chunks) {
      lastMessageId =
          outlet.send(
              new Envelope(request.address(), request.id(), "after" + lastMessageId, false), chunk);
    }
    assertThat(crabline.readRecordedCalls())
        .filteredOn(call ->
            call.path("method").asText().equals("POST")
                && call.path("path").asText().endsWith(THREAD + "/messages"))
        .extracting(call -> call.at("/body/content").asText())
        .hasSizeGreaterThan(2)
        .isEqualTo(chunks.stream().map(Chunk::formatted).toList());
    outlet.edit(request.address(), lastMessageId, Chunk.ofPlain("edited"));
    outlet.delete(request.address(), lastMessageId);
    assertThat(
            outlet.sendFile(
                new Envelope(request.address(), null, "file", false),
                new FileData("a.txt", "text/plain", new byte[] {'a'})))
        .isNotEmpty();
  }
}
