package dev.laneway.imessage;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelContext;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.support.intake.OrderedIntake;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Handles imsg's watch notifications: submits new rows to the inbox and advances the cursor. */
final class WatchNotificationHandler implements AutoCloseable {
  private static final int SEARCHED_ROW_COUNT = 200;

  private final ChannelContext context;
  private final String cursorKey;
  private final OrderedIntake inboundExecutor;

  /** Completes when the subscription ends: with an error message, or empty after an overflow. */
  private volatile CompletableFuture<Optional<String>> subscriptionEnd = new CompletableFuture<>();

  /** The id of the last row submitted to {@link #inboundExecutor}. */
  private volatile long lastSubmittedRowId;

  /** Completes when all submitted rows are stored. Guarded by {@code this}. */
  private CompletableFuture<?> allStored = completedFuture(true);

  WatchNotificationHandler(IMessageConfig config, ChannelContext context) {
    this.context = context;
    cursorKey = "rowid/" + Objects.toString(config.dbPath(), "");
    inboundExecutor = new OrderedIntake(context.time());
  }

  /**
   * Resumes from the stored cursor. Starts at {@code newestRowId} instead if there is no cursor, or
   * if it is beyond the end of a replaced database.
   *
   * @param newestRowId the id of the newest row, or 0 if it is unknown
   */
  void restoreCursor(long newestRowId) throws InterruptedException, ExecutionException {
    Optional<Long> cursor = context.state().get(cursorKey).map(Long::parseLong);
    if (cursor.isPresent() && (newestRowId == 0 || cursor.get() <= newestRowId)) {
      lastSubmittedRowId = cursor.get();
    } else {
      context.state().put(cursorKey, Long.toString(newestRowId)).get();
      lastSubmittedRowId = newestRowId;
    }
  }

  long getLastSubmittedRowId() {
    return lastSubmittedRowId;
  }

  /** Returns a new future that the next {@code error} or {@code watch.overflow} completes. */
  CompletableFuture<Optional<String>> beginSubscription() {
    var ended = new CompletableFuture<Optional<String>>();
    subscriptionEnd = ended;
    return ended;
  }

  void handleNotification(ImsgRpcClient client, JsonNode notification) {
    JsonNode params = notification.path("params");
    switch (notification.path("method").asText()) {
      case "message" -> submitRow(client, params.path("message"));
      case "watch.overflow" -> subscriptionEnd.complete(Optional.empty());
      case "error" ->
          subscriptionEnd.complete(
              Optional.of(
                  "the imsg subscription failed: "
                      + params.path("error").path("message").asText()));
      default -> {}
    }
  }

  private synchronized void submitRow(ImsgRpcClient client, JsonNode row) {
    long id = row.path("id").asLong();
    lastSubmittedRowId = id;
    if (MessageRows.isInboundMessage(row)) {
      var rowStored =
          inboundExecutor.submit(
              row.path("chat_id").asText(),
              () ->
                  context
                      .inbox()
                      .receive(MessageRows.parseMessage(row, fetchOriginal(client, row))));
      allStored =
          CompletableFuture.allOf(allStored, rowStored)
              .thenRun(() -> context.state().put(cursorKey, Long.toString(id)));
    }
  }

  /**
   * Returns the row that {@code reply} refers to, because a reply has neither its attachments nor
   * its direction. It is empty if that row is not among the chat's latest.
   */
  private static Optional<JsonNode> fetchOriginal(ImsgRpcClient client, JsonNode reply)
      throws InterruptedException {
    String guid = MessageRows.getOriginalId(reply);
    if (guid.isEmpty()) {
      return Optional.empty();
    }
    try {
      return client
          .callMethod(
              "messages.history",
              Map.of(
                  "chat_id",
                  reply.path("chat_id").asLong(),
                  "limit",
                  SEARCHED_ROW_COUNT,
                  "attachments",
                  true))
          .path("messages")
          .valueStream()
          .filter(row -> row.path("guid").asText().equals(guid))
          .findFirst();
    } catch (ChannelException _) {
      // The gateway's own copy is the fallback.
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    inboundExecutor.close();
  }
}
