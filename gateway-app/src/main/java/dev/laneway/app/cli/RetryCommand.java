package dev.laneway.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.laneway.app.client.AdminClient;
import dev.laneway.plugin.config.Durations;
import dev.laneway.runtime.installation.Installation;
import dev.laneway.runtime.why.TextFormats;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "retry",
    description = "Run failed messages again.",
    footer = {
      "",
      "Examples:",
      "  laneway retry 412          one message",
      "  laneway retry --since 2h   all that failed in the last two hours",
      "",
      "The exit code is 1 if any message was refused."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RetryCommand implements Callable<Integer> {
  /** The mutually exclusive arguments that select messages. */
  static final class MessageSelector {
    @Parameters(paramLabel = "MESSAGE", description = "The message's number, from `laneway why`.")
    long number;

    @Option(
        names = "--since",
        paramLabel = "TIME",
        converter = TimeConverter.class,
        description =
            "A duration such as 2h, or an ISO date or time, which is local unless it has an"
                + " offset.")
    @Nullable Instant since;
  }

  /** Parses a duration before now, or an ISO date or time. */
  static final class TimeConverter implements ITypeConverter<Instant> {
    @Override
    public Instant convert(String text) {
      // A bare number is ambiguous: it could be a year, a timestamp or a message's number.
      Optional<Duration> age = text.matches("[\\d.]+") ? Optional.empty() : Durations.parse(text);
      try {
        return age.map(Instant.now()::minus)
            .orElseGet(() -> parseTime(text.strip().replace(' ', 'T')));
      } catch (DateTimeException _) {
        throw new TypeConversionException(
            "'" + text + "' is neither a duration such as 2h nor a time such as 2027-01-31T14:00");
      }
    }

    private static Instant parseTime(String text) {
      TemporalAccessor time =
          text.contains("T")
              ? DateTimeFormatter.ISO_DATE_TIME.parseBest(
                  text, OffsetDateTime::from, LocalDateTime::from)
              : LocalDate.parse(text).atStartOfDay();
      return time instanceof LocalDateTime local
          ? local.atZone(ZoneId.systemDefault()).toInstant()
          : Instant.from(time);
    }
  }

  private final Installation installation;

  @ArgGroup(multiplicity = "1")
  MessageSelector selector;

  @Mixin CommandOutput output;

  RetryCommand(Installation installation) {
    this.installation = installation;
  }

  @Override
  public Integer call() {
    if (selector.since != null) {
      return retrySince(selector.since);
    }
    output.print(
        AdminClient.callOnce(installation, "messages.retry", Map.of("number", selector.number)),
        "Retrying message " + selector.number + ".");
    return 0;
  }

  private int retrySince(Instant since) {
    ObjectNode result = new ObjectMapper().createObjectNode();
    ArrayNode retried = result.putArray("retried");
    ArrayNode refused = result.putArray("refused");
    try (AdminClient client = AdminClient.connect(installation)) {
      long after = 0;
      do {
        JsonNode page =
            client.call(
                "messages.retrySince", Map.of("since", since.toEpochMilli(), "after", after));
        page.path("retried").forEach(retried::add);
        page.path("refused").forEach(refused::add);
        after = page.path("next").asLong();
      } while (after > 0);
    }
    output.print(
        result,
        report -> {
          report
              .add(
                  retried.isEmpty() && refused.isEmpty()
                      ? "No message has failed since "
                          + TerminalReport.formatTimestamp(since.toEpochMilli())
                          + "."
                      : "Retrying " + TextFormats.formatCount(retried.size(), "message") + ".")
              .endLine();
          for (JsonNode entry : refused) {
            report
                .add(
                    "Cannot retry message %s: %s."
                        .formatted(entry.path("number"), entry.path("refusal").asText()))
                .endLine();
          }
        });
    return refused.isEmpty() ? 0 : 1;
  }
}
