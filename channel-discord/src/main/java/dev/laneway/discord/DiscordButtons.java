package dev.laneway.discord;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ButtonLabels;
import dev.laneway.support.Json;
import java.util.List;
import java.util.stream.Gatherers;
import net.dv8tion.jda.api.components.Component;
import net.dv8tion.jda.api.components.buttons.ButtonStyle;

/** Sends buttons as message components, five to an action row. */
record DiscordButtons(DiscordPosts posts) implements ButtonOutlet {
  private static final int BUTTONS_PER_ROW = 5;
  private static final int MAX_ROW_COUNT = 5;
  private static final int MAX_LABEL_LENGTH = 80;

  /**
   * Returns a payload with exactly {@code buttons}, so that an edit with none removes the old ones.
   */
  static ObjectNode createPayload(Chunk chunk, List<Button> buttons) {
    ObjectNode message = DiscordPosts.createPayload(chunk);
    ArrayNode rows = message.putArray("components");
    buttons.stream()
        .gather(Gatherers.windowFixed(BUTTONS_PER_ROW))
        .forEachOrdered(row ->
            rows.addObject()
                .put("type", Component.Type.ACTION_ROW.getKey())
                .putArray("components")
                .addAll(row.stream().map(DiscordButtons::toComponent).toList()));
    return message;
  }

  private static ObjectNode toComponent(Button button) {
    ButtonStyle style =
        switch (button.style()) {
          case DEFAULT -> ButtonStyle.SECONDARY;
          case PRIMARY -> ButtonStyle.PRIMARY;
          case DANGER -> ButtonStyle.DANGER;
        };
    return Json.MAPPER
        .createObjectNode()
        .put("type", Component.Type.BUTTON.getKey())
        .put("style", style.getKey())
        .put("label", ButtonLabels.truncateLabel(button.label(), MAX_LABEL_LENGTH))
        .put("custom_id", button.id());
  }

  @Override
  public String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    return posts.createMessage(envelope, createPayload(chunk, buttons));
  }

  @Override
  public void removeButtons(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    try {
      posts.editMessage(address, messageId, createPayload(chunk, List.of()));
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.MessageGone)) {
        throw e;
      }
    }
  }

  @Override
  public int getMaxButtonCount() {
    return BUTTONS_PER_ROW * MAX_ROW_COUNT;
  }
}
