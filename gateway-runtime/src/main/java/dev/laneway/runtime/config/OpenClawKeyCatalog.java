package dev.laneway.runtime.config;

import dev.laneway.config.binding.UnknownKey;
import dev.laneway.config.source.ConfigNode;
import dev.laneway.config.source.ConfigNode.Mapping;
import dev.laneway.config.source.ConfigNode.Scalar;
import dev.laneway.config.source.ConfigNode.Sequence;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Classifies OpenClaw's keys by what ignoring them costs. It is consulted only for keys that no
 * configuration record declares, so a key leaves the report when Laneway implements it.
 */
final class OpenClawKeyCatalog {
  private static final String AGENT = "agents\\.(defaults|list\\[\\d+])\\.";
  private static final String ACCOUNT = "channels\\.[^.]+(\\.accounts\\.[^.]+)?\\.";
  private static final String ACCOUNT_OR_GROUP =
      "channels\\.[^.]+(\\.(accounts|groups|guilds|channels|topics|direct)\\.[^.]+)*\\.";
  private static final String PROVIDER = "models\\.providers\\.[^.]+\\.";
  private static final String MCP_SERVER = "mcp\\.servers\\.[^.]+\\.";
  private static final String USE_MCP = "; an MCP server can provide them";
  private static final Set<String> DISABLED_VALUES = Set.of("false", "off", "none", "never", "");

  /**
   * A group of keys.
   *
   * @param isOptIn whether a value that disables the feature makes the key irrelevant
   */
  private record Entry(Pattern path, ConfigFinding.Kind kind, String message, boolean isOptIn) {}

  /** The first match applies. */
  private static final List<Entry> ENTRIES =
      List.of(
          createIrrelevantEntry(
              "meta|wizard|update|telemetry|gateway\\.mode",
              "OpenClaw's own set-up and update state"),
          createIrrelevantEntry(
              "ui|tui|cli|gateway\\.(controlUi\\..*|remote|reload|terminal)",
              "configures OpenClaw's own interfaces"),
          createIrrelevantEntry(
              "logging\\.(consoleLevel|consoleStyle|redactSensitive|maxFileBytes)|diagnostics\\.(flags|cacheTrace)",
              "OpenClaw's log and debug output"),
          createIrrelevantEntry(
              "session\\.(store|writeLock)|cron\\.(store|runLog)|"
                  + AGENT
                  + "(agentDir|repoRoot|sessionStore)",
              "Laneway keeps its state in its database"),
          createIrrelevantEntry(
              AGENT
                  + "(name|description|bootstrap\\w+|skipBootstrap|skipOptionalBootstrapFiles|contextInjection)|"
                  + ACCOUNT
                  + "name|"
                  + PROVIDER
                  + "models\\[\\d+]\\.name|models\\.catalogRefresh",
              "a label or bootstrap setting that Laneway does not need"),
          createIrrelevantEntry(
              AGENT + "(compaction|contextPruning|contextLimits)",
              "Laneway compacts long conversations by itself"),
          createIrrelevantEntry(
              ACCOUNT
                  + "(retry|network|timeoutSeconds|healthMonitor|textChunkLimit|chunkMode|maxLinesPerMessage|pollingStallThresholdMs|configWrites)|gateway\\.channel(Health|Stale|Max)\\w+",
              "Laneway handles the platform's limits and reconnects by itself"),
          createLostEntry(
              "auth",
              "stored and OAuth model credentials; set apiKey in models.providers, or the"
                  + " provider's variable"),
          createLostEntry(
              "skills|" + AGENT + "skills|" + ACCOUNT_OR_GROUP + "skills",
              "skills; put their instructions in AGENTS.md, and their tools in mcp.servers"),
          createLostEntry(
              "plugins(\\..*)?",
              "this plugin setting, because no loaded plugin has it; OpenClaw's plugins do not run"
                  + " in Laneway, and bundled channels need no entry"),
          createLostEntry(
              "memory|" + AGENT + "(memorySearch|memory|startupContext)",
              "long-term memory and its search tools" + USE_MCP),
          createLostEntry("browser|canvasHost", "the browser and canvas tools" + USE_MCP),
          createLostEntry(
              "tools\\.(agentToAgent|sessions)",
              "messages between sessions; see agents.defaults.sessionCalls"),
          createLostEntry(
              "tools\\.media|audio|media|" + AGENT + "(image|pdf|voice|video|music|media)\\w+",
              "separate models and limits for media; see docs/attachments.md"),
          createLostEntry(
              "("
                  + AGENT
                  + ")?tools\\.(web|exec|elevated|fs|github|links|message|sandbox|subagents|alsoAllow|loopDetection|codeMode|toolSearch)",
              "OpenClaw's built-in shell, file and web tools" + USE_MCP),
          createLostEntry(
              AGENT + "sandbox", "sandboxes for tools; run an MCP server in a container instead"),
          createLostEntry(
              "approvals|" + ACCOUNT + "execApprovals",
              "approvals of shell commands; see docs/tools.md for approvals of MCP tools"),
          createLostEntry(
              "hooks(\\..*)?", "OpenClaw's hook presets, transforms, Gmail and internal hooks"),
          createLostEntry(
              "tts|talk|messages\\.tts|transcripts|" + ACCOUNT + "(voice|tts)",
              "speech output and voice calls"),
          createLostEntry(
              "nodeHost|discovery|gateway\\.(nodes|push)", "companion apps and their discovery"),
          createLostEntry(
              "gateway\\.(tailscale|tls|trustedProxies|publicOrigin|auth\\.(allowTailscale|trustedProxy))",
              "built-in remote access; use a reverse proxy and gateway.publicUrl"),
          createLostEntry("gateway\\.http(\\..*)?", "this HTTP endpoint or option"),
          createLostEntry("proxy", "this proxy; set it in the network section"),
          createLostEntry(
              "acp|" + AGENT + "(cliBackends|embeddedAgent|agentRuntime)",
              "these external agents; see docs/external-agents.md"),
          createLostEntry(
              "agents\\.entries", "these agents; declare them in agents.list, each with its id"),
          createLostEntry("broadcast", "answers from several agents to one message"),
          createLostEntry(
              "session\\.(reset\\w*|idleMinutes)",
              "automatic resets of conversations; /new starts a new one"),
          createLostEntry(
              "session\\.maintenance|cron\\.sessionRetention",
              "pruning of old sessions; see retention.sessions"),
          createLostEntry(
              "session\\.(identityLinks|scope|groupScope|mainKey|threadBindings)|"
                  + ACCOUNT
                  + "threadBindings",
              "this grouping of chats into sessions"),
          createLostEntry(
              AGENT + "identity",
              "the agent's name and avatar; describe it in the workspace's IDENTITY.md"),
          createLostEntry(
              AGENT + "models",
              "model aliases and parameters; list the models in models.providers"),
          createLostEntry(
              AGENT
                  + "(humanDelay|typing\\w+|blockStreaming\\w*|verboseDefault)|"
                  + ACCOUNT
                  + "(blockStreaming\\w*|draftChunk)",
              "this pacing of replies; see the channel's streaming"),
          createLostEntry(
              "messages\\.(ackReaction\\w*|removeAckAfterReply|statusReactions|responsePrefix|messagePrefix|responseUsage)|"
                  + ACCOUNT
                  + "(ackReaction\\w*|responsePrefix)",
              "this decoration of messages and replies"),
          createLostEntry(
              ACCOUNT + "(actions|reactionNotifications|reactionLevel|customCommands|slashCommand)",
              "the agent's platform actions, reaction events and custom commands"),
          createLostEntry(
              "commands\\.(bash\\w*|config|debug|mcp|plugins|restart|nativeSkills)",
              "this chat command"),
          createLostEntry(
              "cron\\.(webhook\\w*|failure\\w+|retry)",
              "webhooks, alerts and retry settings of cron jobs"),
          createLostEntry(
              "channels\\.modelByChannel",
              "a model for each chat; bind the chat to an agent with that model"),
          createLostEntry(
              "channels\\.defaults", "defaults for all channels; set them in each channel"),
          createLostEntry(
              "channels\\.(bluebubbles|feishu|googlechat|irc|line|matrix|mattermost|msteams|nextcloud-talk|nostr|qqbot|sms|synology-chat|tlon|twitch|wechat|wecom|zalo|zalouser)",
              "this channel, unless a plugin for it is installed"),
          createLostEntry(
              ACCOUNT_OR_GROUP + "systemPrompt",
              "this chat's instructions; bind the chat to an agent with that systemPrompt"),
          createLostEntry(
              ACCOUNT_OR_GROUP + "agentId", "this chat's agent; add an entry to bindings"),
          createLostEntry(
              MCP_SERVER + "(oauth|auth|clientCert|clientKey)",
              "this authentication to the server; send a token in headers"),
          createLostEntry(
              MCP_SERVER + "(requestTimeoutMs|connectionTimeoutMs)",
              "this timeout; set timeout or connectTimeout, in seconds"),
          createLostEntry(
              AGENT
                  + "heartbeat\\.(model|session|accountId|directPolicy|includeReasoning|lightContext|timeoutSeconds)",
              "this heartbeat option; see docs/background.md"),
          createLostEntry(
              AGENT
                  + "subagents\\.(thinking|allowAgents|requireAgentId|announceTimeoutMs)|agents\\.list\\[\\d+]\\.(subagents|heartbeat|groupChat)",
              "this setting for one agent or its subagents; agents.defaults and messages apply to"
                  + " all"),
          createIrrelevantEntry(
              AGENT
                  + "subagents\\.archiveAfterMinutes|mcp\\.sessionIdleTtlMs|"
                  + PROVIDER
                  + "injectNumCtxForOpenAICompat",
              "tunes OpenClaw's internals"),
          createLostEntry(
              AGENT
                  + "(params|utilityModel|fastModeDefault|reasoningDefault|elevatedDefault|contextTokens)|"
                  + PROVIDER
                  + "(models\\[\\d+]\\.)?(params|compat|auth|authHeader|request|region|localService)",
              "this model option; see docs/models.md"),
          createLostEntry(
              "logging\\.(audit|redactPatterns)|attachments|surfaces|gateway\\.(roles|tools|portals)|mcp\\.apps",
              "this OpenClaw service or policy"),
          createLostEntry("diagnostics\\.otel(\\..*)?", "this OpenTelemetry option"),
          createLostEntry(
              ACCOUNT
                  + "(selfChatMode|allowBots|pluralkit|presence|activity\\w*|status|intents|userToken\\w*|dmHistoryLimit|dms|thread|replyToModeByChatType|capabilities|markdown|heartbeat)",
              "this channel option"),
          new Entry(
              Pattern.compile(ACCOUNT + "(linkPreview|sendReadReceipts)"),
              ConfigFinding.Kind.LOST_FEATURE,
              "switching this off",
              false),
          new Entry(
              Pattern.compile("commands\\.text|(" + ACCOUNT + ")?commands(\\.native)?"),
              ConfigFinding.Kind.LOST_FEATURE,
              "switching commands off; Laneway always offers its own",
              false));

  private OpenClawKeyCatalog() {}

  private static Entry createLostEntry(String pathRegex, String message) {
    return new Entry(Pattern.compile(pathRegex), ConfigFinding.Kind.LOST_FEATURE, message, true);
  }

  private static Entry createIrrelevantEntry(String pathRegex, String message) {
    return new Entry(Pattern.compile(pathRegex), ConfigFinding.Kind.IRRELEVANT_KEY, message, false);
  }

  /** Returns the finding for {@code key}, or empty if OpenClaw is not known to have it. */
  static Optional<ConfigFinding> classifyKey(UnknownKey key) {
    return ENTRIES.stream()
        .filter(entry -> entry.path().matcher(key.path()).matches())
        .findFirst()
        .map(entry -> {
          boolean hasNoEffect =
              entry.kind() == ConfigFinding.Kind.LOST_FEATURE
                  && (entry.isOptIn() ? isDisabled(key.value()) : isAutomatic(key.value()));
          return hasNoEffect
              ? ConfigFinding.of(
                  ConfigFinding.Kind.IRRELEVANT_KEY,
                  key.value(),
                  key.path(),
                  entry.isOptIn()
                      ? "the feature is off in this file"
                      : "Laneway does this by default")
              : ConfigFinding.of(entry.kind(), key.value(), key.path(), entry.message());
        });
  }

  private static boolean isDisabled(ConfigNode value) {
    return switch (value) {
      case Scalar scalar -> DISABLED_VALUES.contains(scalar.text().toLowerCase(Locale.ROOT));
      case Sequence sequence -> sequence.items().isEmpty();
      case Mapping section ->
          section.getText("enabled").equals("false")
              || section.getText("mode").equals("off")
              || section.fields().values().stream().allMatch(OpenClawKeyCatalog::isDisabled);
    };
  }

  private static boolean isAutomatic(ConfigNode value) {
    return value instanceof Mapping section
        ? section.fields().values().stream().allMatch(OpenClawKeyCatalog::isAutomatic)
        : value instanceof Scalar scalar && Set.of("auto", "true").contains(scalar.text());
  }
}
