package dev.laneway.whatsappweb;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.whatsapp.FakeSidecar;
import dev.laneway.plugin.channel.Channel;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@Tag("e2e")
final class WhatsAppWebContractTest extends ChannelContract {
  private static final String GROUP = "120363000000000001@g.us";

  @TempDir private Path directory;

  @Override
  protected Set<Trait> traits() {
    return EnumSet.of(
        Trait.ACKNOWLEDGEMENTS, Trait.SEND_CALLS, Trait.CONNECTION, Trait.PIPELINED_DELIVERY);
  }

  @Override
  protected PlatformDriver<?> newDriver() throws IOException {
    return new Driver(
        new FakeSidecar(directory),
        new FakeMediaServer(),
        new LinkedPlugin(new WhatsAppWebPlugin().withDirectory(directory)),
        new Routes());
  }

  private record Driver(
      FakeSidecar sidecar,
      FakeMediaServer media,
      ChannelPlugin<WhatsAppWebConfig> plugin,
      Routes endpoints)
      implements PlatformDriver<WhatsAppWebConfig> {
    private static String getJid(Place chat) {
      return chat == Place.ANN ? "15551230001@s.whatsapp.net" : "900000000000002@lid";
    }

    @Override
    public WhatsAppWebConfig config() {
      return new WhatsAppWebConfig(sidecar.getNodeExecutable().toString(), media.getWebSocketUrl());
    }

    @Override
    public Posted say(Place chat, String text) {
      ObjectNode event = sidecar.receiveText(getJid(chat), text);
      return new Posted(() -> sidecar.isAcknowledged(event), () -> sidecar.deliverEvent(event));
    }

    @Override
    public void postInGroup(String text, boolean addressed) {
      Map<String, ?> body =
          addressed
              ? Map.of(
                  "text",
                  "@900000000000000 " + text,
                  "contextInfo",
                  Map.of("mentionedJid", List.of(FakeSidecar.OWN_LID)))
              : Map.of("text", text);
      ObjectNode event = sidecar.createEvent(GROUP, Map.of("extendedTextMessage", body));
      event.withObject("/key").put("participant", getJid(Place.BOB));
      sidecar.deliverEvent(event);
    }

    @Override
    public void replyToFile(byte[] content, String text) {
      Map<String, ?> quote =
          Map.of(
              "participant",
              getJid(Place.ANN),
              "quotedMessage",
              Map.of("documentMessage", media.addDocument(content)));
      sidecar.deliverEvent(
          sidecar.createEvent(
              getJid(Place.ANN),
              Map.of("extendedTextMessage", Map.of("text", text, "contextInfo", quote))));
    }

    @Override
    public List<String> shown(Place chat) {
      return sidecar.getSentMessages().stream()
          .filter(sent -> sent.params().path("chat").asText().equals(getJid(chat)))
          .filter(sent -> sent.params().path("content").has("text"))
          .map(FakeSidecar.SentMessage::getDisplayedText)
          .toList();
    }

    @Override
    public List<String> violations() {
      return sidecar.violations();
    }

    @Override
    public void rateLimitNextSend(Duration retryAfter) {
      sidecar.failNextSend(false, 429);
    }

    @Override
    public void hangUpOnNextSend() {
      sidecar.failNextSend(false, 428);
    }

    @Override
    public void failNextSendAfterDelivery() {
      sidecar.failNextSend(true, 0);
    }

    @Override
    public void dropConnection() {
      sidecar.killProcesses();
    }

    @Override
    public int connections() {
      return sidecar.countProcesses();
    }

    @Override
    public void close() {
      sidecar.close();
      media.close();
    }
  }

  /** A plugin whose channels start with credentials, as after a login. */
  private record LinkedPlugin(ChannelPlugin<WhatsAppWebConfig> delegate)
      implements ChannelPlugin<WhatsAppWebConfig> {
    @Override
    public String id() {
      return delegate.id();
    }

    @Override
    public Class<WhatsAppWebConfig> configType() {
      return delegate.configType();
    }

    @Override
    public Channel create(WhatsAppWebConfig config, ChannelContext context) {
      return delegate.create(
          config,
          new ChannelContext(
              context.account(),
              context.inbox(),
              new LinkedState(context.state()),
              context.health(),
              context.endpoints(),
              context.conversations(),
              context.commands(),
              context.time()));
    }
  }

  private record LinkedState(ChannelState delegate) implements ChannelState {
    @Override
    public Optional<String> get(String key) {
      return key.equals("device/credentials") ? Optional.of("device") : delegate.get(key);
    }

    @Override
    public Map<String, String> withPrefix(String prefix) {
      return delegate.withPrefix(prefix);
    }

    @Override
    public CompletableFuture<Void> put(String key, String value) {
      return delegate.put(key, value);
    }

    @Override
    public CompletableFuture<Void> remove(String key) {
      return delegate.remove(key);
    }

    @Override
    public CompletableFuture<Optional<String>> take(String key) {
      return delegate.take(key);
    }
  }
}
