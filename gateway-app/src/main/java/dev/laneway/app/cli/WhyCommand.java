package dev.laneway.app.cli;

import dev.laneway.runtime.config.StoreFactory;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.installation.OperatorException;
import dev.laneway.runtime.why.MessageRecord;
import dev.laneway.runtime.why.MessageSearch;
import dev.laneway.runtime.why.MessageSummary;
import dev.laneway.runtime.why.MessageTrace;
import dev.laneway.runtime.why.MessageTraceBuilder;
import dev.laneway.runtime.why.Severity;
import dev.laneway.store.api.Tables;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "why",
    description = {
      "Trace the latest message, or the latest that matches.",
      "It reads the database, so it works while the gateway is down."
    },
    footer = {
      "",
      "Examples:",
      "  laneway why                     the latest message",
      "  laneway why Ada                 Ada's latest",
      "  laneway why --chat -1001234     the latest in that chat",
      "  laneway why --list 20 Ada       her last 20, one per line"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WhyCommand implements Callable<Integer> {
  private static final int MAX_LIMIT = 1000;

  /** The mutually exclusive arguments that select a message. */
  static final class MessageSelector {
    @Parameters(
        arity = "1..*",
        paramLabel = "QUERY",
        description =
            "A message's number, a sender, a chat, a platform's message id or some of the text,"
                + " matched in that order.")
    List<String> words = List.of();

    @Option(
        names = "--person",
        paramLabel = "SENDER",
        description = "A sender's id, such as telegram:123, or part of their name.")
    @Nullable String sender;

    @Option(names = "--chat", paramLabel = "CHAT", description = "A chat's id, or a session's key.")
    @Nullable String chat;

    @Option(
        names = "--id",
        paramLabel = "ID",
        description = "The platform's id of the message, or a run id.")
    @Nullable String id;

    List<MessageRecord> findMessages(MessageSearch search) {
      if (sender != null) {
        return search.findBySender(sender.strip());
      }
      if (chat != null) {
        return search.findByChat(chat.strip());
      }
      return id != null
          ? search.findByPlatformId(id.strip())
          : search.findBestMatches(String.join(" ", words));
    }

    boolean isLatest() {
      return sender == null && chat == null && id == null && words.isEmpty();
    }
  }

  private final Installation installation;

  @ArgGroup MessageSelector selector = new MessageSelector();

  @Option(
      names = {"-n", "--list"},
      paramLabel = "COUNT",
      description = "List this many matches, one per line.")
  @Nullable Integer count;

  @Mixin CommandOutput output;

  WhyCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() {
    if (count != null) {
      int limit = output.requireInRange("--list", count, MAX_LIMIT);
      List<MessageSummary> summaries =
          queryMatches(
              limit,
              (tables, matches) ->
                  matches.stream().map(record -> MessageSummary.of(tables, record)).toList());
      output.print(
          summaries,
          () ->
              TableFormatter.format(
                  summaries,
                  "",
                  "number",
                  "at",
                  "channel",
                  "senderName",
                  "state",
                  "delivery",
                  "excerpt"));
      return 0;
    }
    Instant now = Instant.now();
    MessageTrace trace =
        withGatewayState(
            queryMatches(
                1,
                (tables, matches) ->
                    MessageTraceBuilder.buildForOperator(tables, now, matches.getFirst())));
    output.print(trace, report -> MessageTracePrinter.appendTrace(trace, now, report));
    return 0;
  }

  private MessageTrace withGatewayState(MessageTrace trace) {
    return trace.message().severity() == Severity.PENDING
            && installation.getStateDirectory().findRunningPort().isEmpty()
            && new StoreFactory(installation).loadStorageConfig().url() == null
        ? trace.withBlockingCause(
            "The gateway is not running, so this message is not being processed.",
            "Run `laneway gateway`; it resumes unfinished messages.")
        : trace;
  }

  private <T> T queryMatches(int limit, BiFunction<Tables, List<MessageRecord>, T> mapper) {
    return ReadOnlyStore.read(
            installation,
            tables -> {
              List<MessageRecord> matches = selector.findMessages(new MessageSearch(tables, limit));
              if (matches.isEmpty()) {
                throw createNotFoundError();
              }
              return mapper.apply(tables, matches);
            })
        .orElseThrow(() ->
            new OperatorException(
                "There is no database: no gateway has run on "
                    + installation.getStateDirectory().root()
                    + "."));
  }

  private OperatorException createNotFoundError() {
    return new OperatorException(
        (selector.isLatest()
                ? "No message has reached the gateway yet."
                : "No such message is stored.")
            + "\n"
            + "If one was sent, its channel did not deliver it: `laneway status` shows whether"
            + " the\n"
            + "channel is receiving, and `laneway doctor` checks its token and permissions.");
  }
}
