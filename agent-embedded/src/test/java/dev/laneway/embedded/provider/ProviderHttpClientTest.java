package dev.laneway.embedded.provider;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.embedded.config.ProviderConfig.Api;
import dev.laneway.fakes.model.FakeModel;
import dev.laneway.plugin.network.NetworkSettings;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class ProviderHttpClientTest {
  private final FakeModel server = FakeModel.start();

  private ProviderHttpClient createClient(Duration headerTimeout) {
    return new ProviderHttpClient(
        new ModelProvider(
            "test",
            server.getBaseUrl(),
            "",
            Api.OPENAI_COMPLETIONS,
            false,
            true,
            null,
            Map.of(),
            Duration.ZERO,
            headerTimeout,
            1000,
            List.of()),
        NetworkSettings.DEFAULT);
  }

  @AfterEach
  void closeServer() {
    server.close();
  }

  private void streamEvents(Duration headerTimeout, Duration callTimeout) throws Exception {
    byte[] body =
        "{\"model\":\"fake\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"A\"}]}"
            .getBytes(StandardCharsets.UTF_8);
    try (ProviderHttpClient client = createClient(headerTimeout)) {
      client.streamEvents("/chat/completions", Map.of(), body, callTimeout, (_, _) -> {});
    }
  }

  @Test
  void streamEvents_noResponseHeaders_timesOut() {
    assertThatThrownBy(() -> streamEvents(Duration.ofMillis(50), Duration.ZERO))
        .isInstanceOf(SocketTimeoutException.class);
  }

  @Test
  void streamEvents_unfinishedStreamWithCallTimeout_timesOut() {
    server.setHandler(call -> call.streamText("A"));
    assertThatThrownBy(() -> streamEvents(Duration.ZERO, Duration.ofMillis(100)))
        .isInstanceOf(InterruptedIOException.class);
  }
}
