package dev.laneway.signal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.FakeResponse;
import dev.laneway.fakes.signal.FakeSignal;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class SignalContractTest extends ChannelContract {
  @Override
  protected Set<Trait> traits() {
    return EnumSet.of(Trait.SEND_CALLS, Trait.CONNECTION, Trait.PIPELINED_DELIVERY);
  }

  @Override
  protected PlatformDriver<?> newDriver() {
    return new Driver(new FakeSignal(), new Routes());
  }

  private record Driver(FakeSignal signal, Routes endpoints)
      implements PlatformDriver<SignalConfig> {
    private static String getPhoneNumber(Place chat) {
      return chat == Place.ANN ? "+15551230001" : "+15551230002";
    }

    @Override
    public ChannelPlugin<SignalConfig> plugin() {
      return new SignalPlugin();
    }

    @Override
    public SignalConfig config() {
      return new SignalConfig(FakeSignal.ACCOUNT, signal.url());
    }

    @Override
    public Posted say(Place chat, String text) {
      JsonNode envelope = signal.receiveMessage(getPhoneNumber(chat), text);
      return new Posted(() -> false, () -> signal.deliverEnvelope(envelope));
    }

    @Override
    public void postInGroup(String text, boolean addressed) {
      signal.receiveGroupMessage(FakeSignal.GROUP, getPhoneNumber(Place.ANN), text, addressed);
    }

    @Override
    public void replyToFile(byte[] content, String text) {
      JsonNode thumbnail =
          signal
              .receiveAttachment(getPhoneNumber(Place.BOB), "notes.txt", "text/plain", content)
              .findPath("attachments")
              .path(0);
      signal.receiveMessage(
          getPhoneNumber(Place.ANN),
          text,
          data ->
              data.putObject("quote")
                  .put("authorNumber", getPhoneNumber(Place.BOB))
                  .putArray("attachments")
                  .addObject()
                  .set("thumbnail", thumbnail));
    }

    @Override
    public List<String> shown(Place chat) {
      return signal.getCalls("send").stream()
          .filter(call -> call.to().equals(FakeSignal.toUuid(getPhoneNumber(chat))))
          .map(FakeSignal.RpcCall::getText)
          .toList();
    }

    @Override
    public List<String> violations() {
      return signal.violations();
    }

    @Override
    public void rateLimitNextSend(Duration retryAfter) {
      signal.injectSendFault(
          FakeSignal.createRecipientFault("RATE_LIMIT_FAILURE", retryAfter.toSeconds()));
    }

    @Override
    public void hangUpOnNextSend() {
      signal.injectSendFault(_ -> FakeResponse.HANG_UP);
    }

    @Override
    public void failNextSendAfterDelivery() {
      signal.injectSendFault(send -> {
        var _ = send.get();
        return FakeResponse.empty(502);
      });
    }

    @Override
    public void dropConnection() {
      signal.dropStreams();
    }

    @Override
    public int connections() {
      return signal.countOpenStreams();
    }

    @Override
    public void close() {
      signal.close();
    }
  }
}
