package dev.laneway.pipeline.run;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.TransactionLoop;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.channel.Button;
import dev.laneway.queue.Timers;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.StoredMessage;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/** Offers a Stop button during a long run, and removes it when the run's message ends. */
public final class StopButtons {
  private static final String NOTICE = "Still working. `/stop` ends this run.";
  private static final Duration TTL = Duration.ofDays(7);

  private final TransactionLoop loop;
  private final SessionCache sessions;
  private final ButtonService buttons;
  private final ApprovalService approvals;
  private final Supplier<PipelineSettings> settings;

  public StopButtons(
      TransactionLoop loop,
      SessionCache sessions,
      ButtonService buttons,
      ApprovalService approvals,
      Supplier<PipelineSettings> settings) {
    this.loop = loop;
    this.sessions = sessions;
    this.buttons = buttons;
    this.approvals = approvals;
    this.settings = settings;
  }

  /** Removes the button of {@code group}, which an earlier process may have sent, when it ends. */
  public void removeOnEnd(MessageGroup group) {
    group.addEndHook(transaction -> buttons.closeTopic(transaction, formatTopic(group)));
  }

  void scheduleNotice(AsyncAgentRun run) {
    StoredMessage message = run.context().message();
    Duration delay = settings.get().commands().stopButtonDelay();
    if (delay.isPositive()
        && message.options().kind().isFromUser()
        && buttons.hasPlatformButtons(message.source().account())) {
      Timers.Timer timer =
          loop.timers()
              .schedule(delay.toMillis(), () -> sendNotice(loop.currentTransaction(), run));
      run.addDeactivationHook(timer::cancel);
    }
  }

  private void sendNotice(Transaction transaction, AsyncAgentRun run) {
    List<MessageGroup> groups = run.writer().listUnansweredGroups();
    if (groups.isEmpty() || approvals.isWaiting(run)) {
      scheduleNotice(run);
      return;
    }
    MessageGroup group = groups.getFirst();
    if (group.session().isDiscarded()) {
      return;
    }
    sessions.touch(transaction, group.session());
    buttons.closeTopic(transaction, formatTopic(group));
    var menu =
        new ButtonMenu(
            formatTopic(group),
            NOTICE,
            List.of(new ButtonMenu.Option("Stop", "/stop", Button.Style.DANGER)),
            group.source().senderId(),
            transaction.now().plus(TTL),
            true);
    buttons.sendNotice(transaction, group.toTarget(), NOTICE, menu);
    removeOnEnd(group);
  }

  private static String formatTopic(MessageGroup group) {
    return "stop:" + group.number();
  }
}
