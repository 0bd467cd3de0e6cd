package dev.laneway.fakes.telegram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Holds unconfirmed updates and implements the semantics of {@code getUpdates}. */
final class FakeTelegramUpdateQueue {
  private static final int MAX_BATCH_SIZE = 100;
  private static final int MAX_TIMEOUT_SECONDS = 50;

  /** Telegram ignores an offset that exceeds the latest update id by more than this value. */
  private static final int MAX_OFFSET_LEAD = 10;

  private final Deque<JsonNode> unconfirmedUpdates = new ArrayDeque<>();
  private Set<String> allowedTypes = Set.of();
  private int lastId = 900_000;
  private int latestPollId;
  private int lastAbortedPollId;
  private int openPollCount;

  synchronized int add(String updateType, JsonNode content) {
    if (!allowedTypes.isEmpty() && !allowedTypes.contains(updateType)) {
      return 0;
    }
    unconfirmedUpdates.add(
        Json.createObject().put("update_id", ++lastId).set(updateType, content.deepCopy()));
    notifyAll();
    return lastId;
  }

  /** Returns the next batch, or empty if {@link #abortPolls()} aborted this poll. */
  synchronized Optional<List<JsonNode>> poll(JsonNode request)
      throws BotApiError, InterruptedException {
    if (request.has("allowed_updates")) {
      allowedTypes =
          Set.copyOf(request.path("allowed_updates").valueStream().map(JsonNode::asText).toList());
    }
    int offset = request.path("offset").asInt();
    if (offset <= lastId + MAX_OFFSET_LEAD) {
      unconfirmedUpdates.removeIf(update -> update.path("update_id").asInt() < offset);
    }
    int pollId = ++latestPollId;
    openPollCount++;
    notifyAll();
    long deadline =
        System.nanoTime()
            + TimeUnit.SECONDS.toNanos(
                Math.min(request.path("timeout").asInt(), MAX_TIMEOUT_SECONDS));
    while (unconfirmedUpdates.isEmpty()
        && pollId == latestPollId
        && pollId > lastAbortedPollId
        && System.nanoTime() < deadline) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    openPollCount--;
    if (pollId <= lastAbortedPollId) {
      return Optional.empty();
    }
    if (pollId != latestPollId) {
      throw BotApiError.conflict();
    }
    return Optional.of(
        unconfirmedUpdates.stream()
            .limit(Math.clamp(request.path("limit").asInt(MAX_BATCH_SIZE), 1, MAX_BATCH_SIZE))
            .toList());
  }

  synchronized int getOpenPollCount() {
    return openPollCount;
  }

  synchronized void abortPolls() {
    lastAbortedPollId = latestPollId;
    notifyAll();
  }

  synchronized void resetIds(int newLastId) {
    lastId = newLastId;
  }

  synchronized List<JsonNode> getUnconfirmedUpdates() {
    return List.copyOf(unconfirmedUpdates);
  }
}
