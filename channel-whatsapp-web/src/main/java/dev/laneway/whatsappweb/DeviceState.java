package dev.laneway.whatsappweb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.plugin.channel.ChannelState;
import dev.laneway.support.intake.OrderedIntake;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The linked device's credentials and keys in the channel's durable state. Writes commit in call
 * order, in batches, and are retried until they succeed.
 */
final class DeviceState {
  /** The key of the {@link LinkedDevice} that a login stored and that is not imported yet. */
  static final String NEW_DEVICE_KEY = "newDevice";

  private static final String LOGGED_OUT_KEY = "loggedOut";
  static final String VALUE_PREFIX = "device/";
  static final String CREDENTIALS_KEY = VALUE_PREFIX + "credentials";

  private final ChannelState state;
  private final OrderedIntake writer;

  /** The batch whose commit has not started. Guarded by {@code this}. */
  private @Nullable Batch openBatch;

  private static final class Batch {
    final Map<String, String> entries = new LinkedHashMap<>();
    final List<CompletableFuture<?>> preconditions = new ArrayList<>();
    CompletableFuture<?> committed = new CompletableFuture<>();
  }

  DeviceState(ChannelState state, OrderedIntake writer) {
    this.state = state;
    this.writer = writer;
  }

  static boolean isLinked(Function<String, Optional<String>> stateReader) {
    return stateReader.apply(NEW_DEVICE_KEY).isPresent()
        || (stateReader.apply(CREDENTIALS_KEY).isPresent()
            && stateReader.apply(LOGGED_OUT_KEY).isEmpty());
  }

  boolean isLinked() {
    return isLinked(state::get);
  }

  boolean isLoggedOut() {
    return state.get(LOGGED_OUT_KEY).isPresent();
  }

  boolean hasNewDevice() {
    return state.get(NEW_DEVICE_KEY).isPresent();
  }

  Optional<String> readValue(String name) {
    return state.get(VALUE_PREFIX + name);
  }

  /**
   * Returns the phone number that Baileys has recorded for a LID, or the LID for a phone number.
   */
  Optional<Jid> findAlternateJid(Jid jid) {
    return readValue("lid-mapping/" + jid.user() + (jid.isLid() ? "_reverse" : ""))
        .map(json -> json.replace("\"", ""))
        .map(user -> jid.isLid() ? Jid.ofPhoneNumber(user) : Jid.ofLid(user));
  }

  /**
   * Writes {@code entries} once {@code precondition} has completed.
   *
   * @param entries the values by name; an empty string removes the name
   */
  CompletableFuture<?> writeValues(Map<String, String> entries, CompletableFuture<?> precondition) {
    Map<String, String> prefixedEntries = new LinkedHashMap<>();
    entries.forEach((name, value) -> prefixedEntries.put(VALUE_PREFIX + name, value));
    return enqueueWrite(prefixedEntries, precondition);
  }

  /** Blocks until every earlier write is committed. */
  void awaitWrites() throws InterruptedException, ExecutionException {
    writeAndWait(Map.of());
  }

  /** Records the logout and deletes the keys, which WhatsApp has revoked. */
  void markLoggedOut() throws InterruptedException, ExecutionException {
    writeAndWait(Map.of(LOGGED_OUT_KEY, "true"));
    writeAndWait(listRemovals());
  }

  /** Replaces the device with that of a login, if any. After a crash it can be repeated. */
  void importNewDevice(Function<JsonNode, CompletableFuture<?>> messageHandler)
      throws InterruptedException, ExecutionException, JsonProcessingException {
    Optional<String> json = state.get(NEW_DEVICE_KEY);
    if (json.isEmpty()) {
      return;
    }
    LinkedDevice device = LinkedDevice.parseJson(json.get());
    Map<String, String> entries = listRemovals();
    device.values().forEach((name, value) -> entries.put(VALUE_PREFIX + name, value));
    entries.put(LOGGED_OUT_KEY, "");
    writeAndWait(entries);
    for (JsonNode message : device.messages()) {
      messageHandler.apply(message).get();
    }
    writeAndWait(Map.of(NEW_DEVICE_KEY, ""));
  }

  private Map<String, String> listRemovals() {
    Map<String, String> removals = new LinkedHashMap<>(state.withPrefix(VALUE_PREFIX));
    removals.replaceAll((_, _) -> "");
    return removals;
  }

  private void writeAndWait(Map<String, String> entries)
      throws InterruptedException, ExecutionException {
    enqueueWrite(entries, CompletableFuture.allOf()).get();
  }

  private synchronized CompletableFuture<?> enqueueWrite(
      Map<String, String> entries, CompletableFuture<?> precondition) {
    if (openBatch == null) {
      var batch = new Batch();
      batch.committed = writer.submit("device state", () -> commitBatch(batch));
      openBatch = batch;
    }
    openBatch.entries.putAll(entries);
    openBatch.preconditions.add(precondition);
    return openBatch.committed;
  }

  private CompletableFuture<?> commitBatch(Batch batch) throws InterruptedException {
    synchronized (this) {
      if (batch.equals(openBatch)) {
        openBatch = null;
      }
    }
    try {
      CompletableFuture.allOf(batch.preconditions.toArray(CompletableFuture[]::new)).get();
    } catch (ExecutionException e) {
      return CompletableFuture.failedFuture(e.getCause());
    }
    // A session must be stored before the one-time key that created it is removed.
    return CompletableFuture.allOf(
        batch.entries.entrySet().stream()
            .sorted(Comparator.comparing(entry -> entry.getValue().isEmpty()))
            .map(entry ->
                entry.getValue().isEmpty()
                    ? state.remove(entry.getKey())
                    : state.put(entry.getKey(), entry.getValue()))
            .toArray(CompletableFuture[]::new));
  }
}
