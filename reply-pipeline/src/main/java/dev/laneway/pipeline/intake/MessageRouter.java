package dev.laneway.pipeline.intake;

import dev.laneway.pipeline.admit.Rejection;
import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.Transaction;
import dev.laneway.pipeline.api.settings.LimitsConfig;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.assemble.MessageAggregator;
import dev.laneway.pipeline.command.CommandRegistry;
import dev.laneway.pipeline.delivery.ButtonService;
import dev.laneway.pipeline.owner.OwnerChats;
import dev.laneway.pipeline.queue.QueueService;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.session.MessageGroup;
import dev.laneway.pipeline.session.MessageLifecycle;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.session.Outcome;
import dev.laneway.plugin.session.Phase;
import dev.laneway.store.model.AccountId;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.ButtonMenu;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.OutcomeRecord;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedSettings;
import dev.laneway.store.model.SettingSource;
import dev.laneway.store.model.StoredMessage;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Stores an admitted message and routes it to its command, the aggregator or the queue. */
public final class MessageRouter {
  private static final ExecutionOptions COMMAND_OPTIONS =
      new ExecutionOptions(ExecutionOptions.Kind.COMMAND, ResolvedSettings.BUILT_IN, List.of(), "");

  private final CommandRegistry commands;
  private final QueueSettingsResolver settingsResolver;
  private final MessageAggregator aggregator;
  private final QueueService queues;
  private final MessageLifecycle lifecycle;
  private final BlockingCommandExecutor commandExecutor;
  private final Supplier<PipelineSettings> settings;
  private final ButtonService buttons;

  public MessageRouter(
      CommandRegistry commands,
      QueueSettingsResolver settingsResolver,
      MessageAggregator aggregator,
      QueueService queues,
      MessageLifecycle lifecycle,
      Supplier<PipelineSettings> settings,
      ButtonService buttons,
      BlockingCommandExecutor commandExecutor) {
    this.commandExecutor = commandExecutor;
    this.commands = commands;
    this.settingsResolver = settingsResolver;
    this.aggregator = aggregator;
    this.queues = queues;
    this.lifecycle = lifecycle;
    this.settings = settings;
    this.buttons = buttons;
  }

  /**
   * Returns the command in {@code message}. A platform can split a paste just before text that
   * looks like a command, so directly after a fragment only a command without arguments counts,
   * such as {@code /stop}. A hook has no commands.
   */
  Optional<CommandRegistry.Match> findCommand(Transaction transaction, AdmittedMessage message) {
    if (message.source().account().isGateway() && !message.source().role().isOwner()) {
      return Optional.empty();
    }
    return commands
        .findMatch(message.content().text())
        .filter(match ->
            match.arguments().isEmpty()
                || !aggregator.continuesPaste(transaction, message.source()));
  }

  /** Moves a press to the session of its button. Returns any other message unchanged. */
  AdmittedMessage redirectPress(Transaction transaction, AdmittedMessage message) {
    return findButtonId(message)
        .flatMap(buttonId -> buttons.findSessionKey(transaction, message.source(), buttonId))
        .map(sessionKey -> new AdmittedMessage(sessionKey, message.source(), message.content()))
        .orElse(message);
  }

  private static Optional<String> findButtonId(AdmittedMessage message) {
    return ButtonPress.findButtonId(message.source().id(), message.content().text());
  }

  StoredMessage route(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      List<Attachment> attachments) {
    if (admitted.source().account().equals(AccountId.POSTS)) {
      return storeEnded(
          transaction,
          session,
          admitted,
          COMMAND_OPTIONS,
          OutcomeRecord.of(Outcome.HANDLED, "it was posted to a chat without a model call"));
    }
    Optional<String> buttonId = findButtonId(admitted);
    if (buttonId.isEmpty()) {
      return routeText(
          transaction, session, admitted, findCommand(transaction, admitted), attachments);
    }
    return switch (buttons.resolvePress(transaction, admitted.source(), buttonId.get())) {
      case ButtonService.Press.Accepted(String command) ->
          routeText(
              transaction,
              session,
              new AdmittedMessage(
                  session.key(), admitted.source(), admitted.content().withText(command)),
              commands.findMatch(command),
              List.of());
      case ButtonService.Press.Refused(String reason, String reply) ->
          storeEnded(
              transaction,
              session,
              admitted,
              COMMAND_OPTIONS,
              OutcomeRecord.of(Outcome.REFUSED, reason).withNotice(reply));
    };
  }

  private StoredMessage routeText(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      Optional<CommandRegistry.Match> match,
      List<Attachment> attachments) {
    ChatCommand.Result result =
        match.isEmpty()
            ? ChatCommand.Prompt.of(admitted.content().text())
            : match
                .get()
                .command()
                .action()
                .apply(
                    new ChatCommand.Invocation(
                        transaction, session, admitted.source(), match.get().arguments()));
    StoredMessage message =
        switch (result) {
          case ChatCommand.Prompt prompt ->
              routePrompt(transaction, session, admitted, prompt, attachments);
          case ChatCommand.Blocking(var task) -> {
            MessageGroup group =
                lifecycle.createGroup(
                    transaction, session, admitted, COMMAND_OPTIONS, Phase.QUEUED);
            commandExecutor.executeAfterCommit(transaction, group, task);
            yield group.first();
          }
          case ChatCommand.Reply(String reply) ->
              storeEnded(
                  transaction,
                  session,
                  admitted,
                  COMMAND_OPTIONS,
                  toHandledOutcome(match.orElseThrow(), reply));
          case ChatCommand.MenuReply(String reply, ButtonMenu menu) -> {
            MessageGroup group =
                lifecycle.createGroup(
                    transaction, session, admitted, COMMAND_OPTIONS, Phase.QUEUED);
            lifecycle.end(transaction, group, toHandledOutcome(match.orElseThrow(), reply), menu);
            yield group.first();
          }
        };
    OwnerChats.recordChat(transaction, message);
    return message;
  }

  private static OutcomeRecord toHandledOutcome(CommandRegistry.Match match, String reply) {
    return OutcomeRecord.of(Outcome.HANDLED, "it was the command /" + match.command().info().name())
        .withNotice(reply);
  }

  private StoredMessage routePrompt(
      Transaction transaction,
      Session session,
      AdmittedMessage original,
      ChatCommand.Prompt prompt,
      List<Attachment> attachments) {
    MessageSource source = original.source();
    LimitsConfig limits = settings.get().limits();
    var admitted =
        new AdmittedMessage(session.key(), source, original.content().withText(prompt.text()));
    ResolvedSettings resolved =
        settingsResolver
            .resolve(
                source.account().channel(),
                prompt.ignoresSessionOverride() ? QueueOverride.NONE : session.row().override())
            .withOverride(prompt.inline(), SettingSource.INLINE);
    var options = new ExecutionOptions(prompt.kind(), resolved, ExecutionOptions.MAIN_LANES, "");
    boolean isEmpty =
        prompt.kind() == ExecutionOptions.Kind.PROMPT
            && admitted.content().isEmpty()
            && attachments.isEmpty();
    Optional<OutcomeRecord> rejection =
        isEmpty
            ? Optional.of(
                OutcomeRecord.of(Outcome.REFUSED, "it was empty")
                    .withNotice("That message has nothing in it that the agent can read."))
            : TokenQuota.checkQuota(transaction, source, limits);
    if (rejection.isPresent()) {
      return storeEnded(transaction, session, admitted, options, rejection.get());
    }
    if (!prompt.notice().isEmpty()) {
      lifecycle.sendNotice(transaction, session, source, prompt.notice());
    }
    if (attachments.size() > limits.attachments()) {
      lifecycle.sendNotice(
          transaction,
          session,
          source,
          "Only the first " + limits.attachments() + " attachments of a message are read.");
    }
    if (prompt.kind() == ExecutionOptions.Kind.COMPACT) {
      return queues.storeAndEnqueue(transaction, session, admitted, options);
    }
    List<FileData> files =
        attachments.stream()
            .limit(limits.attachments())
            .filter(Attachment.Inline.class::isInstance)
            .map(attachment -> ((Attachment.Inline) attachment).file())
            .toList();
    return aggregator.addMessage(transaction, session, admitted, options, files);
  }

  /** Stores a message that exceeded a limit, with the outcome {@code refused}. */
  StoredMessage storeRefused(
      Transaction transaction, Session session, AdmittedMessage admitted, Rejection rejection) {
    ResolvedSettings resolved =
        settingsResolver.resolve(admitted.source().account().channel(), session.row().override());
    return storeEnded(
        transaction,
        session,
        admitted,
        new ExecutionOptions(
            ExecutionOptions.Kind.PROMPT, resolved, ExecutionOptions.MAIN_LANES, ""),
        OutcomeRecord.of(Outcome.REFUSED, rejection.reason())
            .withDetail(rejection.remediation())
            .withNotice(rejection.reply()));
  }

  private StoredMessage storeEnded(
      Transaction transaction,
      Session session,
      AdmittedMessage admitted,
      ExecutionOptions options,
      OutcomeRecord outcome) {
    MessageGroup group =
        lifecycle.createGroup(transaction, session, admitted, options, Phase.QUEUED);
    lifecycle.end(transaction, group, outcome);
    return group.first();
  }
}
