package dev.laneway.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.Time;
import dev.laneway.plugin.channel.Health;
import dev.laneway.support.intake.OrderedIntake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.telegram.telegrambots.meta.api.methods.updates.DeleteWebhook;
import org.telegram.telegrambots.meta.api.methods.updates.GetUpdates;

/**
 * Receives updates by long polling and confirms them only after they are stored.
 *
 * <p>It replaces the SDK's {@code BotSession}, which advances its offset before the consumer runs,
 * stops if the consumer throws, and discards updates when Telegram resets update ids.
 *
 * <p>An offset confirms all lower update ids. It is sent in one successful poll and never
 * persisted: Telegram redelivers unconfirmed updates, and the inbox deduplicates them. A stale
 * offset therefore cannot skip updates when Telegram resets update ids after a week of inactivity.
 */
final class UpdatePoller implements UpdateSource {
  private static final Logger log = LoggerFactory.getLogger(UpdatePoller.class);

  /** Prevents a busy loop when the server returns empty polls immediately. */
  private static final Duration MIN_EMPTY_POLL_INTERVAL = Duration.ofMillis(200);

  private final BotApiClient api;
  private final int timeoutSeconds;
  private final Time time;
  private final Health health;
  private final OrderedIntake intake;
  private @Nullable Integer offset;

  /** True if the last poll failed with 409 because another client polled with the same token. */
  private boolean lastPollConflicted;

  UpdatePoller(BotApiClient api, int timeoutSeconds, Time time, Health health) {
    this.api = api;
    this.timeoutSeconds = timeoutSeconds;
    this.time = time;
    this.health = health;
    this.intake = new OrderedIntake(time);
  }

  @Override
  public void receiveUpdates(UpdateHandler handler, Runnable onHealthy)
      throws BotApiException, InterruptedException {
    // A zero timeout reports health immediately, but would succeed despite a conflicting client.
    int currentTimeoutSeconds = lastPollConflicted ? timeoutSeconds : 0;
    while (true) {
      Instant pollStart = time.steady().instant();
      JsonNode batch = pollUpdates(currentTimeoutSeconds);
      storeBatch(batch, handler);
      offset = batch.isEmpty() ? null : batch.path(batch.size() - 1).path("update_id").asInt() + 1;
      onHealthy.run();
      if (batch.isEmpty()
          && currentTimeoutSeconds > 0
          && time.steady().instant().isBefore(pollStart.plus(MIN_EMPTY_POLL_INTERVAL))) {
        time.sleep(MIN_EMPTY_POLL_INTERVAL);
      }
      currentTimeoutSeconds = timeoutSeconds;
    }
  }

  private JsonNode pollUpdates(int currentTimeoutSeconds)
      throws BotApiException, InterruptedException {
    GetUpdates request =
        new GetUpdates(offset, null, currentTimeoutSeconds, UpdateHandler.ALLOWED_UPDATES);
    try {
      JsonNode batch = api.callMethod(request);
      lastPollConflicted = false;
      return batch;
    } catch (BotApiException e) {
      if (e.getStatus() != 409 || !e.messageContains("webhook is active")) {
        lastPollConflicted |= e.getStatus() == 409;
        throw e;
      }
      log.info("Deleting the Telegram bot's webhook because webhookUrl is not configured");
      api.callMethod(new DeleteWebhook(false));
      return api.callMethod(request);
    }
  }

  /**
   * Blocks until each update of {@code batch} is stored or skipped as invalid. A chat's updates are
   * stored in order; different chats run concurrently and can share a commit.
   */
  private void storeBatch(JsonNode batch, UpdateHandler handler) throws InterruptedException {
    List<CompletableFuture<Boolean>> pendingWrites = new ArrayList<>();
    Set<Long> comments = UpdateHandler.findForwardComments(batch);
    for (JsonNode update : batch) {
      if (UpdateHandler.startsMigratedChat(update)) {
        // The group's earlier updates are queued under its previous chat id.
        awaitWrites(pendingWrites);
      }
      pendingWrites.add(
          intake.submit(
              UpdateHandler.getChatId(update), () -> storeUpdate(update, handler, comments)));
    }
    awaitWrites(pendingWrites);
  }

  private CompletableFuture<?> storeUpdate(
      JsonNode update, UpdateHandler handler, Set<Long> comments) {
    return handler
        .storeUpdate(update, comments.contains(update.path("update_id").asLong()))
        .whenComplete((_, error) -> {
          if (error != null) {
            health.failing(
                "cannot store update "
                    + update.path("update_id")
                    + ", which remains unconfirmed: "
                    + error,
                "check the gateway's database and the free space on its disk");
          }
        });
  }

  private static void awaitWrites(List<CompletableFuture<Boolean>> writes)
      throws InterruptedException {
    try {
      CompletableFuture.allOf(writes.toArray(CompletableFuture[]::new)).get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("the poller was closed with unstored updates", e);
    }
  }

  @Override
  public void close() {
    intake.close();
  }
}
