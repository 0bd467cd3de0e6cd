package dev.laneway.slack;

import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Inbox;
import dev.laneway.plugin.channel.Rate;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.support.CallBudget;
import dev.laneway.support.intake.CatchUp;
import dev.laneway.support.intake.Step;
import java.time.Duration;
import java.util.List;

/** Creates the tasks that store live and backfilled messages in the inbox. */
final class SlackInboundTasks implements CatchUp.History {
  private static final int MAX_JOINED_THREADS_TO_BACKFILL = 10;

  /**
   * At most 30 of the history methods' 50 calls per minute. The rest is for live messages and for
   * the lookup before a repeated send.
   */
  private static final Rate BACKFILL_RATE = new Rate(10, Duration.ofSeconds(3));

  private final SlackBotIdentity bot;
  private final JoinedThreads threads;
  private final SlackHistory history;
  private final SlackMessageMapper messageMapper;
  private final Inbox inbox;
  private final Time time;
  private final CallBudget backfillBudget;

  SlackInboundTasks(
      SlackBotIdentity bot,
      JoinedThreads threads,
      SlackApiClient api,
      SlackMessageMapper messageMapper,
      ChannelContext context) {
    this.time = context.time();
    this.backfillBudget = new CallBudget(time, BACKFILL_RATE);
    this.bot = bot;
    this.threads = threads;
    this.history = new SlackHistory(api, backfillBudget::recordCall);
    this.messageMapper = messageMapper;
    this.inbox = context.inbox();
  }

  Step createInboundTask(String chat, SlackMessage slackMessage) {
    if (!slackMessage.isUserMessage() || bot.isAuthorOf(slackMessage)) {
      return Step.NOTHING;
    }
    return () -> {
      InboundMessage message = messageMapper.toInboundMessage(chat, slackMessage);
      return inbox
          .receive(message)
          .thenAccept(receipt -> {
            if (message.addressed() && !(receipt instanceof Receipt.TurnedAway)) {
              threads.recordParticipation(message.address(), JoinedThreads.Participation.ASKED);
            }
          });
    };
  }

  @Override
  public void awaitCapacity() throws InterruptedException {
    backfillBudget.awaitCapacity();
  }

  @Override
  public List<CatchUp.Item> after(String chat, String cursor)
      throws ChannelException, InterruptedException {
    if (!SlackMessageMapper.isDirect(Address.of(chat)) && !inbox.isGroupAllowed(List.of(chat))) {
      // Advance the cursor, so that these messages are not backfilled if the chat is listed later.
      return List.of(
          new CatchUp.Item(Long.toString(time.instant().getEpochSecond()), Step.NOTHING));
    }
    return history
        .fetchMessagesAfter(
            chat, cursor, threads.findNewestThreads(chat, MAX_JOINED_THREADS_TO_BACKFILL))
        .stream()
        .map(message -> new CatchUp.Item(message.ts(), createInboundTask(chat, message)))
        .toList();
  }
}
