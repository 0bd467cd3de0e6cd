package dev.laneway.whatsapp;

import dev.laneway.fakes.whatsapp.FakeWhatsApp;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class WhatsAppContractTest extends ChannelContract {
  private static final Map<Place, String> USER_IDS =
      Map.of(Place.ANN, "15550100199", Place.BOB, "US.42");

  @Override
  protected Set<Trait> traits() {
    return EnumSet.of(
        Trait.ACKNOWLEDGEMENTS, Trait.SEND_CALLS, Trait.PIPELINED_DELIVERY, Trait.BUTTONS);
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    FakeWhatsApp meta = new FakeWhatsApp();
    Routes routes = new Routes();
    meta.getWebhooks()
        .attachTarget((headers, body) -> routes.post(WhatsAppConfigs.WEBHOOK_PATH, headers, body));
    return new Driver(meta, routes);
  }

  private record Driver(FakeWhatsApp meta, Routes endpoints)
      implements PlatformDriver<WhatsAppConfig> {
    @Override
    public ChannelPlugin<WhatsAppConfig> plugin() {
      return new WhatsAppPlugin();
    }

    @Override
    public WhatsAppConfig config() {
      return WhatsAppConfigs.of(meta);
    }

    @Override
    public Posted say(Place chat, String text) {
      FakeWhatsApp.UserMessage message = meta.receiveMessage(USER_IDS.get(chat), text);
      return new Posted(message.acknowledged()::isDone, () -> meta.redeliverMessage(message));
    }

    @Override
    public void replyToFile(byte[] content, String text) {
      String user = USER_IDS.get(Place.ANN);
      String original = meta.receiveMedia(user, "", "text/plain", content).id();
      Polling.waitUntil("the answer to the file", () -> !shown(Place.ANN).isEmpty());
      meta.receiveMessage(
          user,
          "text",
          Map.of("body", text),
          message -> message.putObject("context").put("id", original));
    }

    @Override
    public void replyToAnswer(String text) {
      String original = meta.getSentMessages().getFirst().id();
      meta.receiveMessage(
          USER_IDS.get(Place.ANN),
          "text",
          Map.of("body", text),
          message -> message.putObject("context").put("id", original));
    }

    @Override
    public List<String> shown(Place chat) {
      return meta.getSentMessages().stream()
          .filter(sent -> sent.to().equals(USER_IDS.get(chat)) && sent.content().has("body"))
          .map(FakeWhatsApp.SentMessage::getDisplayedText)
          .toList();
    }

    @Override
    public List<Button> listButtons(Place chat) {
      return meta.getSentMessages().reversed().stream()
          .filter(sent -> sent.to().equals(USER_IDS.get(chat)) && sent.type().equals("interactive"))
          .limit(1)
          .flatMap(sent -> sent.listChoices().stream())
          .map(choice ->
              new Button(
                  choice.path("id").asText(), choice.path("title").asText(), Button.Style.DEFAULT))
          .toList();
    }

    @Override
    public void pressButton(Place chat, String buttonId) {
      FakeWhatsApp.SentMessage message =
          meta.getSentMessages().stream()
              .filter(sent -> sent.content().findValuesAsText("id").contains(buttonId))
              .findFirst()
              .orElseThrow();
      meta.pressButton(USER_IDS.get(chat), message, buttonId);
    }

    @Override
    public List<String> violations() {
      return meta.violations();
    }

    @Override
    public void rateLimitNextSend(Duration retryAfter) {
      meta.rateLimitNextSend(retryAfter);
    }

    @Override
    public void hangUpOnNextSend() {
      meta.disconnectOnNextSend(false);
    }

    @Override
    public void failNextSendAfterDelivery() {
      meta.failNextSendAfterDelivery();
    }

    @Override
    public void close() {
      meta.close();
    }
  }
}
