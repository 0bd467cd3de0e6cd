package dev.laneway.pipeline.command;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommand.Invocation;
import dev.laneway.pipeline.api.ChatCommand.Prompt;
import dev.laneway.pipeline.api.ChatCommand.Reply;
import dev.laneway.pipeline.api.ChatCommand.Result;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.SessionHandle;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.plugin.session.MessageStatus;
import dev.laneway.plugin.session.Phase;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.StoredMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The commands that operate on a session's queue: {@code /queue}, {@code /steer} and {@code /stop}.
 */
public final class QueueCommands implements ChatCommandSource {
  private static final int MAX_LISTED_MESSAGES = 10;

  private final SessionCache sessions;
  private final CancellationService cancellations;
  private final ActiveRuns activeRuns;
  private final QueueSettingsResolver settingsResolver;
  private final Pickers pickers;

  public QueueCommands(
      SessionCache sessions,
      CancellationService cancellations,
      ActiveRuns activeRuns,
      QueueSettingsResolver settingsResolver,
      Pickers pickers) {
    this.sessions = sessions;
    this.cancellations = cancellations;
    this.activeRuns = activeRuns;
    this.settingsResolver = settingsResolver;
    this.pickers = pickers;
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of(
            "queue",
            "[mode] [debounce:1s] [cap:20] [drop:old] [text]",
            "Show or set what a message does while the agent is busy",
            this::handleQueue),
        ChatCommand.of(
                "steer",
                "<text>",
                "Add to the answer in progress, whatever the mode",
                QueueCommands::handleSteer)
            .withAliases("tell"),
        ChatCommand.of(
            "stop", "", "Cancel your waiting messages and stop your run", this::handleStop));
  }

  /**
   * Returns the prompt text of a {@code /steer} or {@code /queue} message that was edited while
   * queued.
   */
  public static Optional<String> extractPrompt(CommandRegistry.Match match) {
    String text =
        switch (match.command().info().name()) {
          case "steer" -> match.arguments();
          case "queue" ->
              QueueDirective.parse(match.arguments()) instanceof QueueDirective.Settings settings
                  ? settings.text()
                  : "";
          default -> "";
        };
    return Optional.of(text).filter(value -> !value.isEmpty());
  }

  private Result handleQueue(Invocation invocation) {
    return switch (QueueDirective.parse(invocation.arguments())) {
      case QueueDirective.Show _ -> showSettings(invocation);
      case QueueDirective.ParseError(String errorMessage) ->
          new Reply(errorMessage + " Nothing was changed, and nothing was sent to the agent.");
      case QueueDirective.Settings settings when settings.text().isEmpty() ->
          storeSettings(invocation, settings);
      case QueueDirective.Settings settings ->
          new Prompt(
              settings.text(),
              ExecutionOptions.Kind.PROMPT,
              settings.override(),
              settings.reset(),
              settings.notice());
    };
  }

  private Result showSettings(Invocation invocation) {
    Mode currentMode =
        settingsResolver
            .resolve(invocation.source().account().channel(), invocation.session().row().override())
            .mode()
            .value();
    return pickers.createReply(
        invocation,
        "queue",
        describeSettings(invocation) + "\n\n" + describeWaiting(invocation.session()),
        Stream.of(Mode.values()).map(EnumNames::format).toList(),
        EnumNames.format(currentMode));
  }

  private Result storeSettings(Invocation invocation, QueueDirective.Settings settings) {
    if (!invocation.mayConfigure()) {
      return invocation.createOwnersOnlyReply("In a group chat, storing queue settings");
    }
    invocation
        .session()
        .updateRow(row ->
            row.withOverride(
                (settings.reset() ? QueueOverride.NONE : row.override())
                    .mergeWith(settings.override())));
    pickers.closePicker(invocation, "queue");
    String confirmation =
        settings.reset() ? "This session's queue settings are cleared." : "Saved for this session.";
    return new Reply(
        (confirmation + " " + settings.notice()).strip() + "\n\n" + describeSettings(invocation));
  }

  private static Result handleSteer(Invocation invocation) {
    return invocation.arguments().isEmpty()
        ? new Reply("`/steer` needs the text to add, as in `/steer make it shorter`.")
        : Prompt.withMode(Mode.STEER, invocation.arguments());
  }

  private Result handleStop(Invocation invocation) {
    Session session = sessions.open(invocation.transaction(), invocation.session().key());
    CancellationService.StopSummary summary =
        cancellations.stop(invocation.transaction(), session, invocation.source().toRequester());
    List<String> sentences = new ArrayList<>();
    if (summary.abortedRun()) {
      sentences.add("Stopped the run.");
    }
    if (summary.waitingCount() > 0) {
      sentences.add("Cancelled " + formatCount(summary.waitingCount(), "waiting message") + ".");
    }
    if (summary.result().discardedChunkCount() > 0) {
      sentences.add(
          "Discarded "
              + formatCount(summary.result().discardedChunkCount(), "unsent answer part")
              + ".");
    }
    if (summary.taskCount() > 0) {
      sentences.add("Stopped " + formatCount(summary.taskCount(), "background task") + ".");
    }
    if (summary.result().denied()) {
      sentences.add(
          "Other users' work continues. " + invocation.createOwnersOnlyReply("Stopping it").text());
    }
    return new Reply(sentences.isEmpty() ? "Nothing to stop." : String.join(" ", sentences));
  }

  private String describeSettings(Invocation invocation) {
    String channel = invocation.source().account().channel();
    return settingsResolver
        .resolve(channel, invocation.session().row().override())
        .describe(channel)
        .entrySet()
        .stream()
        .map(entry ->
            "- %s: **%s** (%s)"
                .formatted(entry.getKey(), entry.getValue().value(), entry.getValue().source()))
        .collect(joining("\n"));
  }

  private String describeWaiting(SessionHandle session) {
    List<StoredMessage> waiting =
        session.listUnfinished().stream().filter(StoredMessage::isWaiting).toList();
    String runState = activeRuns.isRunning(session.key()) ? "A run is active" : "No run is active";
    if (waiting.isEmpty()) {
      return runState + ", and nothing waits.";
    }
    StringBuilder text = new StringBuilder(runState + ". Waiting: " + waiting.size() + ".\n");
    for (int i = 0; i < Math.min(MAX_LISTED_MESSAGES, waiting.size()); i++) {
      MessageStatus status = waiting.get(i).toStatus();
      text.append(
          "\n%d. %s from %s (%s)"
              .formatted(
                  i + 1,
                  Excerpts.toCodeSpan(status.text()),
                  Excerpts.toCodeSpan(
                      status.senderName().isBlank() ? status.senderId() : status.senderName()),
                  status.phase() == Phase.QUEUED
                      ? status.mode()
                      : EnumNames.format(status.phase())));
    }
    return text
        + (waiting.size() > MAX_LISTED_MESSAGES
            ? "\n\n…and " + (waiting.size() - MAX_LISTED_MESSAGES) + " more."
            : "");
  }

  private static String formatCount(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
