package dev.laneway.signal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Crabline;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("e2e")
final class SignalCrablineTest {
  private static final String USER_NUMBER = "+15551234567";

  @Test
  void receiveAndSend_directAndGroupChat(@TempDir Path directory) throws Exception {
    RecordingContext gateway = RecordingContext.create();
    try (var crabline = new Crabline("signal", directory);
        Channel channel =
            new SignalPlugin().create(createConfig(crabline.getServerInfo()), gateway.context())) {
      crabline.injectMessage(Map.of("sourceNumber", USER_NUMBER, "text", "before the start"));
      channel.start();
      gateway.awaitMessages(1);
      crabline.injectMessage(
          Map.of("sourceNumber", USER_NUMBER, "groupId", "Z3JvdXA=", "text", "in a group"));
      List<InboundMessage> messages = gateway.awaitMessages(2);
      Outlet outlet = channel.outlet().orElseThrow();
      List<Chunk> chunks = outlet.render("**Long** answer 😀. ".repeat(200), 2000);

      for (InboundMessage inbound : messages) {
        var envelope = new Envelope(inbound.address(), inbound.id(), "k", false);
        outlet.typing(inbound.address(), inbound.id());
        outlet.react(inbound.address(), inbound.id(), Outlet.Reaction.QUEUED);
        for (Chunk chunk : chunks) {
          assertThat(outlet.send(envelope, chunk)).isNotEmpty();
        }
        outlet.stopTyping(inbound.address(), inbound.id());
        outlet.sendFile(envelope, new FileData("a.txt", "text/plain", new byte[] {'a'}));
      }

      assertThat(messages)
          .extracting(InboundMessage::text)
          .containsExactly("before the start", "in a group");
      assertThat(crabline.readRecordedCalls())
          .filteredOn(call ->
              call.at("/body/params/groupId").asText().equals("Z3JvdXA=")
                  && call.at("/body/params").has("message"))
          .extracting(call -> call.at("/body/params/message").asText())
          .hasSizeGreaterThan(1)
          .isEqualTo(chunks.stream().map(Chunk::plain).toList());
    }
  }

  private static SignalConfig createConfig(JsonNode serverInfo) {
    return new SignalConfig(
        serverInfo.path("account").asText(), URI.create(serverInfo.path("baseUrl").asText()));
  }
}
