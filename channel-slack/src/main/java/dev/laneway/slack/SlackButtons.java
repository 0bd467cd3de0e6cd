package dev.laneway.slack;

import com.slack.api.app_backend.interactive_components.payload.BlockActionPayload;
import com.slack.api.model.block.ActionsBlock;
import com.slack.api.model.block.LayoutBlock;
import com.slack.api.model.block.SectionBlock;
import com.slack.api.model.block.composition.MarkdownTextObject;
import com.slack.api.model.block.composition.PlainTextObject;
import com.slack.api.model.block.composition.TextObject;
import com.slack.api.model.block.element.BlockElement;
import com.slack.api.model.block.element.ButtonElement;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.Button;
import dev.laneway.plugin.channel.ButtonOutlet;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Envelope;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.support.ButtonLabels;
import java.util.List;

/** Sends buttons as a Block Kit {@code actions} block under a {@code section} with the text. */
record SlackButtons(SlackPosts posts) implements ButtonOutlet {
  static final String BLOCK_ID = "laneway_buttons";
  private static final int MAX_LABEL_LENGTH = 75;
  private static final int MAX_SECTION_LENGTH = 3000;
  private static final int MAX_BUTTON_COUNT = 25;
  private static final Mrkdwn MRKDWN = new Mrkdwn();

  /** Returns true if {@code action} is a press on a button of {@link #createBlocks}. */
  static boolean isPress(BlockActionPayload action) {
    return action.getActions().stream().anyMatch(element -> BLOCK_ID.equals(element.getBlockId()));
  }

  static List<LayoutBlock> createBlocks(Chunk chunk, List<Button> buttons) {
    String text = MRKDWN.textOf(chunk);
    // Without verbatim, Slack converts a literal @here into a mention.
    TextObject section =
        chunk.formatted() == null
            ? PlainTextObject.builder().text(text).build()
            : MarkdownTextObject.builder().text(text).verbatim(true).build();
    return List.of(
        SectionBlock.builder().text(section).build(),
        ActionsBlock.builder()
            .blockId(BLOCK_ID)
            .elements(buttons.stream().map(SlackButtons::toElement).toList())
            .build());
  }

  private static BlockElement toElement(Button button) {
    return ButtonElement.builder()
        .actionId(button.id())
        .value(button.id())
        .text(
            PlainTextObject.builder()
                .text(ButtonLabels.truncateLabel(button.label(), MAX_LABEL_LENGTH))
                .build())
        .style(
            switch (button.style()) {
              case DEFAULT -> null;
              case PRIMARY -> "primary";
              case DANGER -> "danger";
            })
        .build();
  }

  @Override
  public String sendButtons(Envelope envelope, Chunk chunk, List<Button> buttons)
      throws ChannelException, InterruptedException {
    return posts.postMessage(envelope, chunk, createBlocks(chunk, buttons));
  }

  @Override
  public void removeButtons(Address address, String messageId, Chunk chunk)
      throws ChannelException, InterruptedException {
    try {
      posts.replaceMessage(address, messageId, chunk, null);
    } catch (ChannelException e) {
      if (!(e.failure() instanceof Failure.MessageGone)) {
        throw e;
      }
    }
  }

  @Override
  public int getMaxButtonCount() {
    return MAX_BUTTON_COUNT;
  }

  @Override
  public int getTextLimit() {
    return MAX_SECTION_LENGTH;
  }
}
