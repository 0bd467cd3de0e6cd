package dev.laneway.pipeline.behaviour;

import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Sender;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A {@link PipelineFixture} whose channel has buttons. */
abstract class ButtonFixture extends PipelineFixture {
  private record DisplayedButtons(String chat, List<Button> buttons) {}

  final Deque<Failure> buttonFailures = new ArrayDeque<>();
  private final Map<String, DisplayedButtons> buttonsByMessageId = new LinkedHashMap<>();
  private int pressCount;

  ButtonFixture() {
    platform.buttonOutlet = Optional.of(new RecordingButtonOutlet());
  }

  List<String> listLabels(String chat) {
    return listButtons(chat).stream().map(Button::label).toList();
  }

  String findButtonId(String chat, String label) {
    return listButtons(chat).stream()
        .filter(button -> button.label().equals(label))
        .findFirst()
        .orElseThrow()
        .id();
  }

  private List<Button> listButtons(String chat) {
    return buttonsByMessageId.values().stream()
        .filter(displayed -> displayed.chat().equals(chat))
        .flatMap(displayed -> displayed.buttons().stream())
        .toList();
  }

  /** Creates a press in the private chat of {@code sender}, or in the group chat {@code room}. */
  InboundMessage createPress(Sender sender, String chat, String buttonId) {
    Conversation conversation =
        chat.equals("room")
            ? new Conversation.Room("channel", chat, null, List.of(chat))
            : new Conversation.Direct(null);
    return new ButtonPress("p" + ++pressCount, Address.of(chat), conversation, sender, buttonId)
        .toMessage();
  }

  void pressButton(Sender sender, String chat, String label) {
    receiveMessage(createPress(sender, chat, findButtonId(chat, label)));
  }

  private final class RecordingButtonOutlet implements ButtonOutlet {
    @Override
    public String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
        throws ChannelException {
      if (!buttonFailures.isEmpty()) {
        throw new ChannelException(buttonFailures.remove(), "injected failure");
      }
      String id = platform.send(envelope, chunk);
      buttonsByMessageId.put(id, new DisplayedButtons(envelope.address().chat(), buttons));
      return id;
    }

    @Override
    public void removeButtons(Address address, String messageId, Chunk chunk)
        throws ChannelException {
      if (!buttonFailures.isEmpty()) {
        throw new ChannelException(buttonFailures.remove(), "injected failure");
      }
      buttonsByMessageId.remove(messageId);
    }

    @Override
    public int getTextLimit() {
      return 500;
    }
  }
}
