package dev.laneway.imessage;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.fakes.imessage.FakeImsg;
import dev.laneway.plugin.channel.ChannelPlugin;
import dev.laneway.testkit.ChannelContract;
import dev.laneway.testkit.Place;
import dev.laneway.testkit.PlatformDriver;
import dev.laneway.testkit.Polling;
import dev.laneway.testkit.Routes;
import dev.laneway.testkit.Trait;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
final class IMessageContractTest extends ChannelContract {
  @TempDir private Path directory;

  @Override
  protected Set<Trait> traits() {
    return EnumSet.of(Trait.SEND_CALLS, Trait.CONNECTION, Trait.PIPELINED_DELIVERY);
  }

  @Override
  protected PlatformDriver<?> newDriver() throws IOException {
    return new Driver(new FakeImsg(directory), new Routes());
  }

  @Test
  @Disabled("imsg reports no rate limits")
  @Override
  protected void send_rateLimited_retriesAfterDelay() {}

  private record Driver(FakeImsg imsg, Routes endpoints) implements PlatformDriver<IMessageConfig> {
    private static int getChatId(Place chat) {
      return chat == Place.ANN ? 1 : 2;
    }

    @Override
    public ChannelPlugin<IMessageConfig> plugin() {
      return new IMessagePlugin();
    }

    @Override
    public IMessageConfig config() {
      return new IMessageConfig(
          imsg.getExecutable().toString(), null, List.of(imsg.getAttachmentsDirectory()));
    }

    @Override
    public Posted say(Place chat, String text) {
      ObjectNode row = imsg.receiveMessage(getChatId(chat), "+1555123000" + getChatId(chat), text);
      return new Posted(() -> false, () -> imsg.publishRow(row));
    }

    @Override
    public void postInGroup(String text, boolean addressed) {
      imsg.receiveMessage(
          77,
          "+15551230001",
          text,
          row -> {
            row.put("is_group", true);
            if (addressed) {
              row.put("thread_originator_guid", "answer")
                  .put("reply_to_text", "an answer")
                  .put("reply_to_sender", FakeImsg.OWN_HANDLE);
            }
          });
    }

    @Override
    public void replyToFile(byte[] content, String text) {
      String sender = "+1555123000" + getChatId(Place.ANN);
      try {
        ObjectNode original =
            imsg.receiveAttachment(getChatId(Place.ANN), sender, "a.txt", "text/plain", content);
        Polling.waitUntil("the answer to the file", () -> !shown(Place.ANN).isEmpty());
        imsg.receiveMessage(
            getChatId(Place.ANN),
            sender,
            text,
            row -> row.set("thread_originator_guid", original.path("guid")));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void replyToAnswer(String text) {
      imsg.receiveMessage(
          getChatId(Place.ANN),
          "+1555123000" + getChatId(Place.ANN),
          text,
          row ->
              row.put("thread_originator_guid", imsg.getSentMessages().getFirst().guid())
                  .put("reply_to_text", imsg.getSentMessages().getFirst().text())
                  .put("reply_to_sender", "+1555123000" + getChatId(Place.ANN)));
    }

    @Override
    public List<String> shown(Place chat) {
      return imsg.getSentMessages().stream()
          .filter(sent -> sent.to().equals(Integer.toString(getChatId(chat))))
          .map(FakeImsg.SentMessage::text)
          .toList();
    }

    @Override
    public List<String> violations() {
      return imsg.violations();
    }

    @Override
    public void hangUpOnNextSend() {
      imsg.injectSendFault(FakeImsg.Fault.CRASH);
    }

    @Override
    public void failNextSendAfterDelivery() {
      imsg.injectSendFault(FakeImsg.Fault.LOST_RESPONSE);
    }

    @Override
    public void dropConnection() {
      imsg.killProcesses();
    }

    @Override
    public int connections() {
      return imsg.countRunningProcesses();
    }

    @Override
    public void close() {
      imsg.close();
    }
  }
}
