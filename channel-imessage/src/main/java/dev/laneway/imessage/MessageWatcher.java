package dev.laneway.imessage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.support.ConnectionProblem;
import dev.laneway.support.Reconnector;
import dev.laneway.support.process.JsonProcess;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Subscribes to new rows of the Messages database. The stored cursor is the highest row id up to
 * which every message is stored. Each subscription resumes from it, which replays missed rows.
 */
final class MessageWatcher implements Reconnector.Connection {
  private static final Duration HEARTBEAT_INTERVAL = Duration.ofSeconds(30);

  /** imsg treats row id 0 as "only new rows". */
  private static final long BEFORE_FIRST_ROW_ID = -1;

  private final IMessageConfig config;
  private final ImsgRpcClient client;
  private final WatchNotificationHandler notificationHandler;

  MessageWatcher(
      IMessageConfig config, ImsgRpcClient client, WatchNotificationHandler notificationHandler) {
    this.config = config;
    this.client = client;
    this.notificationHandler = notificationHandler;
  }

  @Override
  public void run(Runnable reportHealthy) throws Exception {
    try {
      JsonProcess process = client.getOrStartProcess();
      try {
        notificationHandler.restoreCursor(fetchNewestRowId());
        Optional<String> error;
        do {
          error = runSubscription(process, reportHealthy);
        } while (error.isEmpty());
        throw new ConnectionProblem(error.get(), "");
      } finally {
        process.close();
      }
    } catch (ChannelException e) {
      throw new ConnectionProblem(e.getMessage(), ImsgRpcClient.getRemediation(config));
    }
  }

  private long fetchNewestRowId() throws ChannelException, InterruptedException {
    JsonNode chat = client.fetchLatestChat();
    return chat.isMissingNode()
        ? BEFORE_FIRST_ROW_ID
        : client
            .callMethod("messages.history", Map.of("chat_id", chat.path("id").asLong(), "limit", 1))
            .path("messages")
            .path(0)
            .path("id")
            .asLong(0);
  }

  private Optional<String> runSubscription(JsonProcess process, Runnable reportHealthy)
      throws ChannelException, InterruptedException, ExecutionException {
    var ended = notificationHandler.beginSubscription();
    process.exit().thenAccept(reason -> ended.complete(Optional.of(reason)));
    client.callMethod(
        "watch.subscribe",
        Map.of("since_rowid", notificationHandler.getLastSubmittedRowId(), "attachments", true));
    while (true) {
      reportHealthy.run();
      try {
        return ended.get(HEARTBEAT_INTERVAL.toSeconds(), TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        client.fetchLatestChat();
      }
    }
  }
}
