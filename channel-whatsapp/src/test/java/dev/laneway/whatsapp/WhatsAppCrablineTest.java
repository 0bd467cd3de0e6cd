package dev.laneway.whatsapp;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Crabline;
import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.fakes.whatsapp.WebhookSender;
import dev.laneway.plugin.Finding;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.plugin.network.NetworkSettings;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crabline generates the webhook body but does not post it, so the test signs and forwards it. */
@Tag("e2e")
final class WhatsAppCrablineTest {
  private static final String USER_JID = "15551234567@s.whatsapp.net";

  @Test
  void receiveAndSend_typingAndMultipleChunks(@TempDir Path directory) throws Exception {
    RecordingContext gateway = RecordingContext.create();
    WhatsAppPlugin plugin = new WhatsAppPlugin();
    try (Crabline crabline = new Crabline("whatsapp", directory);
        Channel channel =
            plugin.create(createConfig(crabline.getServerInfo()), gateway.context())) {
      channel.start();
      String webhook =
          crabline
              .injectMessage(Map.of("chatJid", USER_JID, "senderJid", USER_JID, "text", "hello"))
              .path("webhook")
              .toString();
      var signature = WebhookSender.createSignedHeaders(FakeWhatsApp.APP_SECRET, webhook);
      gateway
          .routes()
          .post(WhatsAppConfigs.WEBHOOK_PATH, signature, webhook.getBytes(StandardCharsets.UTF_8));
      InboundMessage inbound = gateway.awaitMessages(1).getFirst();

      Outlet outlet = channel.outlet().orElseThrow();
      outlet.typing(inbound.address(), inbound.id());
      List<Chunk> chunks = outlet.render("**Long** answer 😀. ".repeat(600), 4096);
      for (Chunk chunk : chunks) {
        assertThat(outlet.send(new Envelope(inbound.address(), null, "a", false), chunk))
            .isNotEmpty();
      }

      assertThat(inbound.text()).isEqualTo("hello");
      assertThat(inbound.sender()).isEqualTo(Sender.person("15551234567", "Test User"));
      assertThat(crabline.readRecordedCalls())
          .allMatch(call -> call.path("accepted").asBoolean())
          .filteredOn(call -> call.at("/body/to").asText().equals("15551234567"))
          .extracting(call -> call.at("/body/text/body").asText())
          .hasSizeGreaterThan(2)
          .isEqualTo(chunks.stream().map(Chunk::formatted).toList());
      assertThat(
              plugin.diagnose(
                  createConfig(crabline.getServerInfo()), true, NetworkSettings.DEFAULT))
          .extracting(Finding::level)
          .containsExactly(Finding.Level.OK);
    }
  }

  private static WhatsAppConfig createConfig(JsonNode serverInfo) {
    return WhatsAppConfigs.of(
        URI.create(serverInfo.at("/endpoints/messagesUrl").asText()).resolve(".."),
        serverInfo.path("accessToken").asText(),
        serverInfo.path("phoneNumberId").asText());
  }
}
