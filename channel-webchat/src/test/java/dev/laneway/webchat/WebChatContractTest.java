package dev.laneway.webchat;

import dev.laneway.fakes.gateway.GatewayClient;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.config.Secret;
import dev.laneway.plugin.server.Endpoints;
import dev.laneway.server.GatewayConfig;
import dev.laneway.server.GatewayServer;
import dev.laneway.server.ListenException;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.MemoryState;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Trait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

class WebChatContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return Set.of(Trait.ACKNOWLEDGEMENTS, Trait.BUTTONS);
  }

  @Override
  protected PlatformDriver<?> newDriver() throws ListenException {
    return new Driver();
  }

  /**
   * A client of the real server. Like the web app, it reads the history and resends by idempotency
   * key.
   */
  private static final class Driver implements PlatformDriver<WebChatPlugin.Config> {
    private static final String TOKEN = "a-token-too-long-for-anyone-to-guess";

    private final GatewayServer server =
        new GatewayServer(
            new GatewayConfig(
                GatewayConfig.Mode.LOCAL,
                0,
                GatewayConfig.Bind.LOOPBACK,
                null,
                new GatewayConfig.Auth(null, null, null),
                null,
                List.of(),
                new GatewayConfig.ControlUi(List.of()),
                GatewayConfig.Http.DISABLED),
            () -> new Secret(TOKEN),
            new MemoryState(),
            Time.system(),
            "test",
            _ -> CompletableFuture.allOf());
    private GatewayClient client;

    Driver() throws ListenException {
      server.start();
    }

    private GatewayClient getOrConnectClient() {
      if (client == null) {
        client = GatewayClient.connect(server.getPort(), TOKEN);
      }
      return client;
    }

    @Override
    public ChannelPlugin<WebChatPlugin.Config> plugin() {
      return new WebChatPlugin();
    }

    @Override
    public WebChatPlugin.Config config() {
      return new WebChatPlugin.Config();
    }

    @Override
    public Endpoints endpoints() {
      return server;
    }

    @Override
    public Posted say(Place chat, String text) {
      var request =
          Map.of("sessionKey", chat.name(), "message", text, "idempotencyKey", UUID.randomUUID());
      AtomicBoolean acknowledged = new AtomicBoolean();
      Runnable send =
          () ->
              getOrConnectClient()
                  .sendRequest("chat.send", request)
                  .thenRun(() -> acknowledged.set(true));
      send.run();
      return new Posted(acknowledged::get, send);
    }

    @Override
    public List<String> shown(Place chat) {
      return getOrConnectClient()
          .callMethod("chat.history", Map.of("sessionKey", chat.name()))
          .path("messages")
          .valueStream()
          .filter(message -> message.path("role").asText().equals("assistant"))
          .map(GatewayClient::extractText)
          .toList();
    }

    @Override
    public List<Button> listButtons(Place chat) {
      return getOrConnectClient()
          .callMethod("chat.buttons", Map.of("sessionKey", chat.name()))
          .path("prompts")
          .valueStream()
          .flatMap(prompt -> prompt.path("buttons").valueStream())
          .map(button ->
              new Button(
                  button.path("id").asText(), button.path("label").asText(), Button.Style.DEFAULT))
          .toList();
    }

    @Override
    public void pressButton(Place chat, String buttonId) {
      getOrConnectClient()
          .callMethod(
              "chat.press",
              Map.of(
                  "sessionKey",
                  chat.name(),
                  "buttonId",
                  buttonId,
                  "idempotencyKey",
                  UUID.randomUUID()));
    }

    @Override
    public List<String> violations() {
      return List.of();
    }

    @Override
    public void close() {
      if (client != null) {
        client.close();
      }
      server.close();
    }
  }
}
