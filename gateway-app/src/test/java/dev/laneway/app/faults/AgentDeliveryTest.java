package dev.laneway.app.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.fakes.gateway.GatewayClient;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code deliver} parameter of the {@code agent} method. */
final class AgentDeliveryTest {
  private static Map<String, Object> createParams(String message, String channel) {
    return Map.of(
        "message",
        message,
        "idempotencyKey",
        message,
        "deliver",
        true,
        "channel",
        channel,
        "to",
        "7");
  }

  @Test
  void agent_deliver_sendsOncePerKeyAndRequiresAdminAndAccount(@TempDir Path home) {
    try (var fixture = new GatewayFixture(home)) {
      fixture.gateway.start();
      // Telegram lets a bot write only to users who have written to it.
      fixture.sendTelegramMessage(7, "hello");
      fixture.awaitSentText(7, "re hello");
      GatewayClient admin = fixture.gateway.getClient();
      GatewayClient guest = fixture.inviteGuest("Ann").client();

      assertThatThrownBy(() -> guest.callMethod("agent", createParams("forbidden", "telegram")))
          .hasMessageContaining("deliver requires operator.admin");
      assertThatThrownBy(() -> admin.callMethod("agent", createParams("unroutable", "slack")))
          .hasMessageContaining("no account slack/default");
      admin.callMethod("agent", createParams("first", "telegram"));
      fixture.awaitSentText(7, "re first");
      admin.callMethod("agent", createParams("first", "telegram"));
      admin.callMethod("agent", createParams("second", "telegram"));
      fixture.awaitSentText(7, "re second");

      assertThat(fixture.listSentTexts(7)).containsExactly("re hello", "re first", "re second");
    }
  }
}
