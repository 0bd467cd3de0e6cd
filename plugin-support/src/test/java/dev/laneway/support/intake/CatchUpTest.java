package dev.laneway.support.intake;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.plugin.channel.Failure;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
final class CatchUpTest implements ChannelState {
  private final BlockingTime time = new BlockingTime();
  private final ConcurrentNavigableMap<String, String> values = new ConcurrentSkipListMap<>();
  private final List<String> storedPositions = new CopyOnWriteArrayList<>();
  private volatile List<String> history = List.of();
  private volatile Failure historyFailure;
  private CatchUp catchUp = createCatchUp();

  private CatchUp createCatchUp() {
    return new CatchUp(this, "bot/", time, this::fetchHistory);
  }

  private List<CatchUp.Item> fetchHistory(String stream, String cursor) throws ChannelException {
    if (historyFailure != null) {
      throw new ChannelException(historyFailure, "no history of " + stream);
    }
    return history.stream()
        .filter(position -> Integer.parseInt(position) > Integer.parseInt(cursor))
        .map(position -> new CatchUp.Item(position, createStoreTask(position)))
        .toList();
  }

  private Step createStoreTask(String position) {
    return () -> completedFuture(storedPositions.add(position));
  }

  private void receiveLiveMessage(String position) {
    catchUp.message("chat", position, createStoreTask(position)).join();
  }

  @AfterEach
  void close() {
    catchUp.close();
  }

  @Test
  void gap_afterRestart_backfillsInOrderBeforeLiveMessages() {
    receiveLiveMessage("8");
    catchUp.close();
    history = List.of("10", "8", "9");
    catchUp = createCatchUp();

    catchUp.gap("chat");
    receiveLiveMessage("11");
    assertThat(storedPositions).containsExactly("8", "9", "10", "11");
    assertThat(values).containsExactly(Map.entry("bot/chat", "11"));
  }

  @Test
  void gap_historyUnavailable_doesNotAdvanceCursor() {
    receiveLiveMessage("8");
    history = List.of("9");
    historyFailure = new Failure.Unavailable();
    catchUp.gap("chat");
    receiveLiveMessage("10");
    await().until(() -> !time.requestedSleeps.isEmpty());
    assertThat(values).containsEntry("bot/chat", "8");

    historyFailure = null;
    time.releaseOneSleep();
    await().until(() -> "9".equals(values.get("bot/chat")));
    assertThat(storedPositions).containsExactly("8", "10", "9");
  }

  @Test
  void gap_firstMessageUnstoredAtCrash_backfillsIt() {
    catchUp.message("chat", "8", CompletableFuture::new);
    await().until(() -> !values.isEmpty());
    catchUp.close();
    history = List.of("7", "8");
    catchUp = createCatchUp();

    catchUp.gap("chat");
    receiveLiveMessage("9");
    assertThat(storedPositions).containsExactly("8", "9");
  }

  @Test
  void gap_historyRejected_deletesCursor() {
    receiveLiveMessage("8");
    historyFailure = new Failure.Rejected();
    catchUp.gap("chat");
    await().until(values::isEmpty);
    assertThat(catchUp.streams("")).isEmpty();
  }

  @Test
  void message_tooManyCursors_evictsOldest() {
    catchUp.close();
    IntStream.range(0, 10_000)
        .forEach(position -> values.put("bot/old" + position, String.valueOf(position)));
    catchUp = createCatchUp();

    IntStream.range(10_000, 11_500)
        .forEach(position ->
            catchUp.message("new" + position, String.valueOf(position), Step.NOTHING).join());
    assertThat(values.size()).isBetween(10_000, 11_000);
    assertThat(catchUp.cursor("old0")).isEmpty();
    assertThat(catchUp.cursor("new11499")).contains("11499");
  }

  @Override
  public Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  @Override
  public Map<String, String> withPrefix(String prefix) {
    return values.subMap(prefix, prefix + Character.MAX_VALUE);
  }

  @Override
  public CompletableFuture<Void> put(String key, String value) {
    return CompletableFuture.allOf().thenRun(() -> values.put(key, value));
  }

  @Override
  public CompletableFuture<Void> remove(String key) {
    return CompletableFuture.allOf().thenRun(() -> values.remove(key));
  }

  @Override
  public CompletableFuture<Optional<String>> take(String key) {
    return CompletableFuture.completedFuture(Optional.ofNullable(values.remove(key)));
  }
}
