package dev.laneway.pipeline.session;

import dev.laneway.plugin.channel.Button;
import dev.laneway.store.model.ButtonMenu;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The Retry button under a failure notice. */
public final class RetryMenu {
  private static final Duration TTL = Duration.ofHours(24);

  private RetryMenu() {}

  static ButtonMenu createMenu(MessageGroup group, Instant now) {
    return new ButtonMenu(
        formatTopic(group.number()),
        "The message failed.",
        List.of(
            new ButtonMenu.Option(
                "Retry", "/retry #" + group.first().number(), Button.Style.PRIMARY)),
        group.source().senderId(),
        now.plus(TTL),
        false);
  }

  public static String formatTopic(long groupNumber) {
    return "retry:" + groupNumber;
  }
}
