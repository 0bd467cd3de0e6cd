package dev.laneway.slack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.fakes.Crabline;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.RecordingContext;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Crabline has no Socket Mode, so injected messages arrive through the history backfill. */
@Tag("e2e")
final class SlackCrablineTest {
  @Test
  void channel_againstCrabline_backfillsAndRepliesInThread(@TempDir Path tempDirectory)
      throws Exception {
    RecordingContext gateway = RecordingContext.create();
    try (Crabline crabline = new Crabline("slack", tempDirectory)) {
      SlackConfig config =
          SlackTestConfigs.createHttpConfig(
              URI.create(crabline.getServerInfo().at("/endpoints/apiRoot").asText()),
              crabline.getServerInfo().path("botToken").asText(),
              crabline.getServerInfo().path("signingSecret").asText());
      crabline.injectMessage(
          Map.of("channel", "C1234567890", "user", "U1234567890", "text", "hello"));
      gateway.state().put("cursor/UCRABBOT/C1234567890", "1.0");

      try (Channel channel = new SlackPlugin().create(config, gateway.context())) {
        channel.start();
        InboundMessage request = gateway.awaitMessages(1).getFirst();
        Outlet outlet = channel.outlet().orElseThrow();
        Chunk reply = outlet.render("**Hi** <!channel>", 4000).getFirst();
        String ts = outlet.send(new Envelope(request.address(), request.id(), "a", false), reply);

        assertThat(request.text()).isEqualTo("hello");
        assertThat(outlet.send(new Envelope(request.address(), request.id(), "a", true), reply))
            .isEqualTo(ts);
        assertThat(crabline.readRecordedCalls())
            .filteredOn(call -> call.path("path").asText().endsWith("chat.postMessage"))
            .extracting(
                call -> call.at("/body/thread_ts").asText() + call.at("/body/text").asText())
            .containsExactly(request.id() + "*Hi* &lt;!channel&gt;");
        Polling.waitUntil("the channel is alive", gateway.health()::isAlive);
      }
    }
  }
}
