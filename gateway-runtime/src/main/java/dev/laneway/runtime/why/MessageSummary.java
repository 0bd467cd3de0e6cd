package dev.laneway.runtime.why;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageSource;
import dev.laneway.store.model.StoredMessage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One search result. Times are milliseconds since the epoch.
 *
 * @param number negative for a rejected message, which has no session and no text
 * @param state {@code turned-away}, a phase or an outcome
 * @param delivery {@code pending} or {@code undeliverable} if it has an answer that was not
 *     completely sent
 * @param failedAt set if its outcome is {@code failed}
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record MessageSummary(
    long number,
    long at,
    @Nullable String sessionKey,
    String channel,
    String account,
    String chat,
    String id,
    String senderId,
    String senderName,
    @Nullable String excerpt,
    String state,
    @JsonProperty("tone") Severity severity,
    @Nullable String delivery,
    @Nullable Long failedAt) {
  public static final int MAX_EXCERPT_LENGTH = 160;

  public static MessageSummary of(Tables tables, MessageRecord record) {
    MessageSource source = record.source();
    StoredMessage message =
        record instanceof MessageRecord.Admitted(StoredMessage stored) ? stored : null;
    Optional<Severity> deliveryProblem =
        message == null
            ? Optional.empty()
            : DeliveryTraceBuilder.findDeliveryProblem(
                DeliveryTraceBuilder.listAnswerRows(tables, message));
    return new MessageSummary(
        record.number(),
        record.timestamp().toEpochMilli(),
        message == null ? null : message.sessionKey(),
        source.account().channel(),
        source.account().name(),
        source.address().chat(),
        source.id(),
        source.senderId(),
        source.senderName(),
        message == null
            ? null
            : Excerpts.truncateToLine(message.getDisplayText(), MAX_EXCERPT_LENGTH),
        record.state(),
        deliveryProblem.orElse(record.severity()),
        deliveryProblem
            .map(severity -> severity == Severity.BAD ? "undeliverable" : "pending")
            .orElse(null),
        message != null && message.hasFailed()
            ? requireNonNull(message.state().endedAt()).toEpochMilli()
            : null);
  }
}
