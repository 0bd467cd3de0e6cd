package dev.laneway.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.laneway.plugin.FileData;
import dev.laneway.plugin.channel.Attachment;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.session.Entry;
import dev.laneway.plugin.session.HistoryItem;
import dev.laneway.plugin.session.Requester;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import dev.laneway.plugin.session.Stopped;
import dev.laneway.plugin.session.StoredFile;
import dev.laneway.plugin.session.ToolCall;
import dev.laneway.store.api.ClusterNotification;
import dev.laneway.store.api.OutboxTable;
import dev.laneway.store.api.StoreException;
import dev.laneway.store.model.AdmittedMessage;
import dev.laneway.store.model.DeliveryTarget;
import dev.laneway.store.model.MessageContent;
import dev.laneway.store.model.MessageKey;
import dev.laneway.store.model.SessionRequest;
import dev.laneway.store.model.StoredMessage;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Pins the enum codes and the JSON of cluster messages, so that no Java rename can change the
 * format.
 */
final class StoredFormatTest {
  private static final String TEXT = "é😀\0\ud83d \"quoted\"";
  private static final StoredMessage MESSAGE =
      Samples.createMessage("s", "1").with(Samples.createAnsweredState());
  private static final StoredFile FILE = new StoredFile("f", "a.png", "image/png", 3);
  private static final Attachment.Remote DOWNLOAD = new Attachment.Remote("n", "t", 1, "l");
  private static final Entry.Assistant ANSWER =
      new Entry.Assistant("1", TEXT, List.of(new ToolCall("c", "t", "{}")), List.of(FILE));

  private static final List<Entry> ENTRIES =
      List.of(
          new Entry.User("1", "Ada", "context", TEXT, List.of(FILE)),
          ANSWER,
          new Entry.ToolResult("c", "t", "result", true),
          new Entry.Unfinished("1", "partial"),
          new Entry.Compaction("summary"),
          new Entry.Reset());

  @Test
  void encodeEnums_matchesGoldenFile() throws Exception {
    List<String> lines = new ArrayList<>();
    for (Field field : StoredCodes.class.getDeclaredFields()) {
      if (field.get(null) instanceof EnumCodec<?> codec) {
        lines.add(formatCodes(codec));
      }
    }
    assertThat(lines).containsExactlyInAnyOrderElementsOf(readGoldenFile("codes.txt"));
  }

  @Test
  void encodeRequest_allVariants_matchesGoldenFileAndRoundTrips() throws IOException {
    var requester = new Requester("p", true);
    MessageKey key = MessageKey.of(MESSAGE.source());
    var content = new MessageContent(TEXT, "quote", List.of(FILE), List.of(DOWNLOAD), "album");
    List<SessionRequest> requests =
        List.of(
            new SessionRequest.Deliver(
                new AdmittedMessage("s", MESSAGE.source(), content),
                List.of(
                    new Attachment.Inline(new FileData("n", "image/png", new byte[] {0, -1})),
                    DOWNLOAD)),
            new SessionRequest.EnqueueStored(1),
            new SessionRequest.Retry(1, Instant.ofEpochMilli(2), "p"),
            new SessionRequest.RefundAttempt(),
            new SessionRequest.Rename("Budget"),
            new SessionRequest.Stop(requester),
            new SessionRequest.Cancel("1", requester),
            new SessionRequest.CancelByNumber(1, requester),
            new SessionRequest.Edit(key, TEXT),
            new SessionRequest.Delete(key));
    assertCoversAllVariants(SessionRequest.class, requests);
    assertFormat(
        "requests.jsonl", requests, SessionRequestCodec::encode, SessionRequestCodec::decode);
  }

  @Test
  void encodeNotification_allVariants_matchesGoldenFileAndRoundTrips() throws IOException {
    var target = DeliveryTarget.of(MESSAGE);
    List<ClusterNotification> notifications =
        List.of(
            new ClusterNotification.Event(new SessionEvent.Notice("s", TEXT)),
            new ClusterNotification.SessionChanged("s", SessionChange.DELETED),
            new ClusterNotification.RequestPending("s"),
            new ClusterNotification.RequestCompleted(1, new Stopped(List.of("1"), true, false)),
            new ClusterNotification.LaneWorkAvailable("main"),
            new ClusterNotification.OutboxChanged(new OutboxTable.ChatKey(Samples.BOT, "c")),
            new ClusterNotification.Typing(target),
            new ClusterNotification.React(target, Outlet.Reaction.QUEUED),
            new ClusterNotification.StreamStarted(target),
            new ClusterNotification.StreamChanged(
                "s", ClusterNotification.StreamChanged.Change.APPEND, TEXT),
            new ClusterNotification.StreamCommitted("s", List.of(1L)));
    assertCoversAllVariants(ClusterNotification.class, notifications);
    assertFormat(
        "notifications.jsonl",
        notifications,
        notification -> NotificationCodec.encode(List.of(notification)),
        json -> NotificationCodec.decode(json).getFirst());
  }

  @Test
  void encodeEvent_allVariants_matchesGoldenFileAndRoundTrips() throws IOException {
    List<SessionEvent> events =
        new ArrayList<>(
            List.of(
                new SessionEvent.MessageChanged(Samples.createMessage("s", "1").toStatus()),
                new SessionEvent.MessageEnded(MESSAGE.toStatus(), ANSWER),
                new SessionEvent.MessageEnded(MESSAGE.toStatus(), null),
                new SessionEvent.Delta("s", "1", 2, TEXT),
                new SessionEvent.ToolStarted("s", "1", "tool"),
                new SessionEvent.Notice("s", TEXT)));
    ENTRIES.forEach(entry ->
        events.add(new SessionEvent.Appended("s", new HistoryItem(1, Samples.NOW, entry))));
    assertCoversAllVariants(Entry.class, ENTRIES);
    assertCoversAllVariants(SessionEvent.class, events);
    assertFormat(
        "events.jsonl",
        events,
        event -> JsonTrees.writeAscii(SessionEventCodec.encode(event)),
        json -> SessionEventCodec.decode(JsonTrees.parse(json)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"secret", "{\"type\":\"unknown\"}", "{\"type\":\"edit\",\"text\":\"secret\"}"})
  void decodeRequest_invalidJson_throwsWithoutUserText(String json) {
    assertThatThrownBy(() -> SessionRequestCodec.decode(json))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("same version")
        .hasMessageNotContaining("secret");
  }

  /** Lists the codes in the constants' declaration order, which also pins each code's constant. */
  private static <E extends Enum<E>> String formatCodes(EnumCodec<E> codec) {
    return codec.listConstants().stream().map(codec::encode).collect(Collectors.joining(" "));
  }

  private static <T> void assertFormat(
      String goldenFile, List<T> values, Function<T, String> encoder, Function<String, T> decoder)
      throws IOException {
    List<String> encoded = values.stream().map(encoder).toList();
    List<String> expected = readGoldenFile(goldenFile);
    assertThat(encoded).isEqualTo(expected).allSatisfy(json -> assertThat(json).isASCII());
    assertThat(expected.stream().map(decoder).toList())
        .usingRecursiveComparison()
        .isEqualTo(values);
  }

  private static <T> void assertCoversAllVariants(Class<T> type, List<T> values) {
    assertThat(values).<Class<?>>map(Object::getClass).containsAll(streamVariants(type).toList());
  }

  private static Stream<Class<?>> streamVariants(Class<?> type) {
    return type.isSealed()
        ? Stream.of(type.getPermittedSubclasses()).flatMap(StoredFormatTest::streamVariants)
        : Stream.of(type);
  }

  private static List<String> readGoldenFile(String name) throws IOException {

    try (InputStream resource = StoredFormatTest.class.getResourceAsStream("/golden/" + name)) {
      return new String(resource.readAllBytes(), StandardCharsets.UTF_8).lines().toList();
    }
  }
}
