package dev.laneway.runtime.usage;

import dev.laneway.pipeline.api.ChatCommand;
import dev.laneway.pipeline.api.ChatCommandSource;
import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.snapshot.LiveConfig;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.UsageQuery;
import dev.laneway.store.model.UsageQuery.Dimension;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** The {@code /usage} chat command. */
public record UsageChatCommand(LiveConfig config) implements ChatCommandSource {
  private static final int MAX_ROWS = UsageReport.DEFAULT_DAYS;
  private static final int MAX_LABEL_LENGTH = 100;
  private static final String HELP =
      "`/usage` shows your tokens and their cost by model. Add `day`, `chat`, `channel` or `agent`"
          + " to group them differently. An owner can add `all` or `sender` for everyone's.";

  @Override
  public List<ChatCommand> getCommands() {
    return List.of(
        ChatCommand.of("usage", "[all] [grouping]", "Show token use and cost", this::reportUsage));
  }

  private ChatCommand.Reply reportUsage(ChatCommand.Invocation invocation) {
    Dimension dimension = Dimension.MODEL;
    boolean allSenders = false;
    for (String word : invocation.arguments().split("\\s+", 3)) {
      Optional<Dimension> named = UsageReport.findDimension(word);
      if (named.isEmpty() && !word.isEmpty() && !word.equalsIgnoreCase("all")) {
        return new ChatCommand.Reply(HELP);
      }
      dimension = named.orElse(dimension);
      allSenders |= word.equalsIgnoreCase("all") || dimension == Dimension.SENDER;
    }
    MessageSource source = invocation.source();
    if (allSenders && !source.role().isOwner()) {
      return invocation.createOwnersOnlyReply("Everyone's usage");
    }
    LocalDate today = LocalDate.ofInstant(invocation.transaction().now(), ZoneOffset.UTC);
    // A group chat's members must not learn about other chats.
    String chat =
        source.isGroup() ? source.account().channel() + ":" + source.address().chat() : null;
    var query =
        new UsageQuery(
            today.minusDays(UsageReport.DEFAULT_DAYS - 1),
            today,
            List.of(dimension),
            allSenders ? null : source.senderId(),
            chat);
    return new ChatCommand.Reply(
        formatReport(
            UsageReport.read(
                invocation.transaction().tables(), query, PriceList.of(config.get()))));
  }

  private static String formatReport(UsageReport report) {
    var text =
        new StringBuilder(
            "%s usage%s in the last %d days: %s\n"
                .formatted(
                    report.query().senderId() == null ? "Everyone's" : "Your",
                    report.query().chat() == null ? "" : " in this chat",
                    UsageReport.DEFAULT_DAYS,
                    report.rows().isEmpty() ? "none" : formatTotals(report.total())));
    report.rows().stream()
        .limit(MAX_ROWS)
        .forEach(row ->
            text.append("\n- ")
                .append(
                    Excerpts.toCodeSpan(String.join(" ", row.labels()).strip(), MAX_LABEL_LENGTH))
                .append(": ")
                .append(formatTotals(row.totals())));
    if (report.rows().size() > MAX_ROWS) {
      text.append("\n- and ").append(report.rows().size() - MAX_ROWS).append(" more");
    }
    return text.toString().strip();
  }

  private static String formatTotals(UsageReport.Totals totals) {
    TokenUsage tokens = totals.tokens();
    return "%d tokens in, %d out, cost %s"
            .formatted(tokens.inputTokens(), tokens.outputTokens(), totals.cost().format())
        + (tokens.cacheReadTokens() + tokens.cacheWriteTokens() == 0
            ? ""
            : ", cache savings " + totals.cacheSavings().format());
  }
}
