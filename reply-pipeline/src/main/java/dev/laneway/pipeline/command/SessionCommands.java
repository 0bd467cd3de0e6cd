package dev.laneway.pipeline.command;

import static java.util.stream.Collectors.joining;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommand.Invocation;
import dev.laneway.pipeline.api.ChatCommand.Prompt;
import dev.laneway.pipeline.api.ChatCommand.Reply;
import dev.laneway.pipeline.api.ChatCommand.Result;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.pipeline.api.settings.PipelineSettings;
import dev.laneway.pipeline.queue.CancellationService;
import dev.laneway.pipeline.queue.QueueSettingsResolver;
import dev.laneway.pipeline.run.ActiveRuns;
import dev.laneway.pipeline.session.Session;
import dev.laneway.pipeline.session.SessionCache;
import dev.laneway.pipeline.session.TokenQuota;
import dev.laneway.plugin.agent.AgentRuntime;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.queue.Mode;
import dev.laneway.store.model.ExecutionOptions;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.QueueOverride;
import dev.laneway.store.model.ResolvedValue;
import java.util.List;
import java.util.function.Supplier;

/** The commands that show or change a session and its agent. */
public final class SessionCommands implements ChatCommandSource {
  private final SessionCache sessions;
  private final CancellationService cancellations;
  private final ActiveRuns activeRuns;
  private final QueueSettingsResolver settingsResolver;
  private final Supplier<PipelineSettings> settings;
  private final CommandRegistry commands;
  private final ModelCommands models;

  public SessionCommands(
      SessionCache sessions,
      CancellationService cancellations,
      ActiveRuns activeRuns,
      QueueSettingsResolver settingsResolver,
      Supplier<PipelineSettings> settings,
      CommandRegistry commands,
      Pickers pickers) {
    this.sessions = sessions;
    this.cancellations = cancellations;
    this.activeRuns = activeRuns;
    this.settingsResolver = settingsResolver;
    this.settings = settings;
    this.commands = commands;
    this.models = new ModelCommands(settings, pickers);
  }

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of("new", "[text]", "Start a new conversation", this::handleNew)
            .withAliases("reset"),
        ChatCommand.of(
            "compact", "[instructions]", "Condense the conversation so far", this::handleCompact),
        ChatCommand.of("model", "[name]", "Show or choose the model", models::handleModel)
            .withAliases("models"),
        ChatCommand.of(
                "think", "[level]", "Show or choose the reasoning effort", models::handleThink)
            .withAliases("thinking"),
        ChatCommand.of("status", "", "Show this session's state and token use", this::handleStatus),
        ChatCommand.of("whoami", "", "Show your id and role", SessionCommands::handleWhoami)
            .withAliases("id"),
        ChatCommand.of("help", "", "List the commands", _ -> handleHelp())
            .withAliases("commands", "start"));
  }

  private Result handleNew(Invocation invocation) {
    Session session = sessions.open(invocation.transaction(), invocation.session().key());
    Requester requester = invocation.source().toRequester();
    if (!invocation.mayConfigure()) {
      return invocation.createOwnersOnlyReply("In a group chat, `/new`");
    }
    if (!requester.owner()
        && session.groups().stream()
            .anyMatch(group -> !group.source().senderId().equals(requester.id()))) {
      return invocation.createOwnersOnlyReply("Someone else has work in this session, so `/new`");
    }
    int cancelledCount =
        cancellations
            .stop(invocation.transaction(), session, requester)
            .result()
            .messageIds()
            .size();
    session.resetContext(invocation.transaction());
    String confirmation =
        "Started a new conversation."
            + (cancelledCount == 0
                ? ""
                : " Unanswered messages cancelled: " + cancelledCount + ".");
    return invocation.arguments().isEmpty()
        ? new Reply(confirmation)
        : Prompt.of(invocation.arguments()).withNotice(confirmation);
  }

  private Result handleCompact(Invocation invocation) {
    if (!invocation.mayConfigure()) {
      return invocation.createOwnersOnlyReply("In a group chat, `/compact`");
    }
    if (models.findRuntime(invocation).filter(AgentRuntime::supportsCompaction).isEmpty()) {
      return new Reply("This agent manages its own context, so there is nothing to compact here.");
    }
    return new Prompt(
        invocation.arguments(),
        ExecutionOptions.Kind.COMPACT,
        QueueOverride.of(Mode.FOLLOWUP),
        false,
        "");
  }

  private static String formatUsageDetails(TokenUsage usage) {
    return usage.cacheReadTokens() + usage.cacheWriteTokens() + usage.reasoningTokens() == 0
        ? ""
        : " (%d cache read, %d cache write, %d reasoning)"
            .formatted(usage.cacheReadTokens(), usage.cacheWriteTokens(), usage.reasoningTokens());
  }

  private Result handleStatus(Invocation invocation) {
    Session session = sessions.open(invocation.transaction(), invocation.session().key());
    String channel = invocation.source().account().channel();
    ResolvedValue<Mode> mode = settingsResolver.resolve(channel, session.row().override()).mode();
    TokenUsage usage = session.row().usage();
    long tokenLimit =
        invocation.source().role().isOwner() ? 0 : settings.get().limits().tokensPerDay();
    return new Reply(
        """
        - Session: `%s`
        - Model: `%s`
        - State: %s, %d waiting
        - Mode: %s (%s)
        - Tokens in this session: %d in, %d out%s
        - Your tokens today: %d%s\
        """
            .formatted(
                session.key(),
                models.getCurrentModel(invocation),
                activeRuns.isRunning(session.key()) ? "running" : "idle",
                session.listWaiting().stream().mapToInt(group -> group.fragments().size()).sum(),
                EnumNames.format(mode.value()),
                mode.source().describe("mode", channel),
                usage.inputTokens(),
                usage.outputTokens(),
                formatUsageDetails(usage),
                TokenQuota.getTokensUsedToday(invocation.transaction(), invocation.source()),
                tokenLimit == 0 ? "" : " of " + tokenLimit));
  }

  private static Result handleWhoami(Invocation invocation) {
    MessageSource source = invocation.source();
    return new Reply(
        "You are `%s`, %s. This chat is `%s`."
            .formatted(
                source.senderId(),
                source.role().isOwner() ? "an owner" : "not an owner",
                source.address().chat()));
  }

  private Result handleHelp() {
    return new Reply(
        commands.listCommands().stream()
            .map(info ->
                "- `%s`: %s"
                    .formatted(
                        ("/" + info.name() + " " + info.arguments()).strip(), info.description()))
            .collect(joining("\n", "Write anything to talk to the agent. Commands:\n\n", "")));
  }
}
