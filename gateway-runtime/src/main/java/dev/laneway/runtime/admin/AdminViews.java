package dev.laneway.runtime.admin;

import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.text.EnumNames;
import dev.laneway.plugin.text.Excerpts;
import dev.laneway.runtime.why.MessageSummary;
import dev.laneway.store.api.OutboxRow;
import dev.laneway.store.api.OutboxRow.Payload;
import dev.laneway.store.api.PairingTable;
import dev.laneway.store.api.Tables;
import dev.laneway.store.model.MessageSource;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * JSON views of stored rows, shared by the admin methods and the CLI. Times are milliseconds since
 * the epoch.
 */
public final class AdminViews {
  private AdminViews() {}

  /** A pending pairing request. */
  public record PairingRequest(
      String code,
      String channel,
      String account,
      String senderId,
      String senderName,
      String excerpt,
      long expiresAt) {}

  /** An approved sender. */
  public record PairedSender(
      String channel, String account, String senderId, String senderName, long approvedAt) {}

  /** The pending requests and the approved senders. */
  public record Pairings(List<PairingRequest> requests, List<PairedSender> paired) {}

  /** An outbox row that is not confirmed as sent. */
  public record OutboxEntry(
      long number,
      long message,
      String sessionKey,
      String channel,
      String account,
      String chat,
      String state,
      int attempts,
      String lastError,
      String excerpt,
      long createdAt,
      long updatedAt) {}

  /** The number of unsent outbox rows in each state. */
  public record OutboxCounts(long pending, long uncertain, long undeliverable) {}

  /** Counts of unfinished messages, pending pairing requests and unsent outbox rows. */
  public record Backlog(long unfinished, int pairingRequests, OutboxCounts sends) {
    public static final Backlog NONE = new Backlog(0, 0, new OutboxCounts(0, 0, 0));
  }

  public static Pairings readPairings(Tables tables, Instant now) {
    return new Pairings(
        listPendingRequests(tables, now),
        tables.pairing().listPaired().stream()
            .map(entry ->
                new PairedSender(
                    entry.account().channel(),
                    entry.account().name(),
                    entry.senderId(),
                    entry.senderName(),
                    entry.approvedAt().toEpochMilli()))
            .toList());
  }

  private static List<PairingRequest> listPendingRequests(Tables tables, Instant now) {
    return tables.pairing().listRequests().stream()
        .filter(request -> request.expiresAt().isAfter(now))
        .map(AdminViews::toPairingRequest)
        .toList();
  }

  private static PairingRequest toPairingRequest(PairingTable.Request request) {
    MessageSource source = request.firstMessage().source();
    return new PairingRequest(
        request.code(),
        source.account().channel(),
        source.account().name(),
        source.senderId(),
        source.senderName(),
        toExcerpt(request.firstMessage().content().text()),
        request.expiresAt().toEpochMilli());
  }

  public static List<OutboxEntry> listOutboxEntries(Tables tables, long afterNumber, int limit) {
    return tables.outbox().listOpen(afterNumber, limit).stream()
        .map(AdminViews::toOutboxEntry)
        .toList();
  }

  private static String describePayload(Payload payload) {
    return switch (payload) {
      case Payload.Text(Chunk chunk) -> chunk.plain();
      case Payload.File file -> "[file] " + file.name();
      case Payload.Unrendered(String markdown) -> markdown;
      case Payload.WithButtons(Payload content, _) -> describePayload(content);
      case Payload.ButtonRemoval _ -> "[removal of buttons]";
    };
  }

  private static OutboxEntry toOutboxEntry(OutboxRow row) {
    String text = describePayload(row.payload());
    return new OutboxEntry(
        row.number(),
        row.messageNumber(),
        row.sessionKey(),
        row.account().channel(),
        row.account().name(),
        row.address().chat(),
        EnumNames.format(row.status().state()),
        row.status().attemptCount(),
        row.status().lastError(),
        toExcerpt(text),
        row.createdAt().toEpochMilli(),
        row.status().updatedAt().toEpochMilli());
  }

  public static Backlog readBacklog(Tables tables, Instant now) {
    Map<OutboxRow.State, Long> openCounts = tables.outbox().countOpen();
    return new Backlog(
        tables.search().countUnfinished(),
        listPendingRequests(tables, now).size(),
        new OutboxCounts(
            openCounts.getOrDefault(OutboxRow.State.PENDING, 0L),
            openCounts.getOrDefault(OutboxRow.State.UNCERTAIN, 0L),
            openCounts.getOrDefault(OutboxRow.State.UNDELIVERABLE, 0L)));
  }

  static String toExcerpt(String text) {
    return Excerpts.truncateToLine(text, MessageSummary.MAX_EXCERPT_LENGTH);
  }
}
