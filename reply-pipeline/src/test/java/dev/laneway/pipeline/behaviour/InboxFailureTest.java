package dev.laneway.pipeline.behaviour;

import static org.assertj.core.api.Assertions.assertThat;

import dev.laneway.pipeline.api.settings.MessagesConfig;
import dev.laneway.plugin.channel.Address;
import dev.laneway.plugin.channel.ChannelException;
import dev.laneway.plugin.channel.Conversation;
import dev.laneway.plugin.channel.Failure;
import dev.laneway.plugin.channel.InboundMessage;
import dev.laneway.plugin.channel.Receipt;
import dev.laneway.plugin.channel.Sender;
import dev.laneway.store.api.StoreException;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The inbox reports a rejection, which a channel may skip, only for the message that caused it. */
final class InboxFailureTest extends PipelineFixture {
  @Test
  void receive_invalidMessageInSharedTransaction_rejectsOnlyThatMessage() {
    var groupWithEmptyPath = new Conversation.Room("channel", "group", null, List.of());
    CompletableFuture<Receipt> valid = postMessage(createDirectMessage(ANN, "valid"));
    CompletableFuture<Receipt> invalid =
        postMessage(
            InboundMessage.text(
                "1", Address.of("group"), groupWithEmptyPath, BOB, "invalid", true));
    runUntilIdle();

    assertThat(invalid.exceptionNow())
        .isInstanceOfSatisfying(
            ChannelException.class, e -> assertThat(e.failure()).isEqualTo(new Failure.Rejected()));
    assertThat(invalid.exceptionNow()).hasMessageContaining("conversation.path is empty");
    assertThat(getLastRejection().reason()).contains("conversation.path is empty");
    assertThat(valid.resultNow()).isInstanceOf(Receipt.Recorded.class);
    assertThat(listPrompts()).containsExactly("valid");
  }

  @Test
  void inboxCall_nullArgument_failsWithFieldName() {
    var withoutSender =
        InboundMessage.text("1", Address.of("ann"), new Conversation.Direct(null), null, "A", true);
    List<CompletableFuture<?>> results =
        List.of(
            platform.inbox.receive(withoutSender),
            platform.inbox.receive(null),
            platform.inbox.edit("ann", "1", null),
            platform.inbox.delete(null, "1"));
    runUntilIdle();

    assertThat(results)
        .extracting(result -> result.exceptionNow().getMessage())
        .containsExactly(
            "invalid inbox call: sender is null",
            "invalid inbox call: message is null",
            "invalid inbox call: text is null",
            "invalid inbox call: chat is null");
  }

  @Test
  void receive_nextMessageBeforeRepetition_keepsChatOrder() {
    diskFull = true;
    CompletableFuture<Receipt> failed = postMessage(createDirectMessage(ANN, "first"));
    runUntilIdle();
    diskFull = false;
    receiveFromAnn("second");

    assertThat(failed).isCompletedExceptionally();
    assertThat(findMessage("first").number()).isLessThan(findMessage("second").number());
    assertThat(receiveMessage(createDirectMessage(ANN, "first")))
        .isInstanceOf(Receipt.Duplicate.class);
  }

  @Test
  void receive_repetitionsInReverseOrder_keepsChatOrder() {
    diskFull = true;
    postMessage(createDirectMessage(ANN, "first"));
    postMessage(createDirectMessage(ANN, "second"));
    runUntilIdle();
    diskFull = false;
    receiveFromAnn("second", "first");

    assertThat(findMessage("first").number()).isLessThan(findMessage("second").number());
  }

  @Test
  void receive_namedSessionAfterFailedCommit_failsQueuedCallsAndRetainsNone() {
    diskFull = true;
    CompletableFuture<Receipt> first = postMessage(createNamedMessage("first"));
    pipeline.loop.postIsolated(_ -> diskFull = false);
    CompletableFuture<Receipt> second = postMessage(createNamedMessage("second"));
    runUntilIdle();
    receiveMessage(createNamedMessage("third"));

    assertThat(List.of(first, second)).allMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(listPrompts()).containsExactly("third");
  }

  private static InboundMessage createNamedMessage(String text) {
    return InboundMessage.text(
        text, Address.of("tab"), new Conversation.Named("agent:main:chat:tab"), ANN, text, true);
  }

  @Test
  void receive_anotherTaskThrows_commitsInOrder() {
    CompletableFuture<Receipt> first = postMessage(createDirectMessage(ANN, "first"));
    pipeline.loop.post(_ -> {
      throw new IllegalStateException("unrelated");
    });
    CompletableFuture<Receipt> second = postMessage(createDirectMessage(ANN, "second"));
    runUntilIdle();

    assertThat(List.of(first.resultNow(), second.resultNow()))
        .allMatch(Receipt.Recorded.class::isInstance);
    assertThat(findMessage("first").number()).isLessThan(findMessage("second").number());
  }

  @Test
  void receive_processingAlwaysThrows_logsAndSkipsOnlyThatMessage() {
    var isValidated = new AtomicBoolean();
    var throwingRoles =
        new HashSet<String>() {
          @Override
          public void forEach(Consumer<? super String> action) {
            if (isValidated.getAndSet(true)) {
              throw new IllegalStateException("poison");
            }
          }
        };
    CompletableFuture<Receipt> before =
        postMessage(createGroupMessage(ANN, "before", true, "room"));
    CompletableFuture<Receipt> poison =
        postMessage(
            createGroupMessage(
                new Sender("bob", "Bob", Sender.Kind.PERSON, throwingRoles),
                "poison",
                true,
                "room"));
    CompletableFuture<Receipt> after = postMessage(createGroupMessage(ANN, "after", true, "room"));
    runUntilIdle();

    assertThat(poison.resultNow()).isInstanceOf(Receipt.TurnedAway.class);
    assertThat(getLastRejection().source().id()).isEqualTo("poison");
    assertThat(List.of(before.resultNow(), after.resultNow()))
        .allMatch(Receipt.Recorded.class::isInstance);
    assertThat(findMessage("before").number()).isLessThan(findMessage("after").number());
  }

  @Test
  void receive_failingMentionPatterns_rejectsOnlyThoseMessagesInOrder() {
    messages =
        new MessagesConfig(
            messages.queue(),
            messages.inbound(),
            new MessagesConfig.GroupChat(List.of("(x|y)*z", "^(.*a){25}$", "laneway"), 50));
    reconfigure();
    List<CompletableFuture<Receipt>> receipts =
        Stream.of("xy".repeat(200_000), "a".repeat(60) + "!", "hi Laneway", "unrelated")
            .map(text -> postMessage(createGroupMessage(ANN, text, false, "room")))
            .toList();
    receiveInGroup(ANN, "last");

    assertThat(receipts.get(0).resultNow()).asString().contains("TurnedAway", "mentionPatterns[");
    assertThat(receipts.get(1).resultNow())
        .asString()
        .contains("mentionPatterns[1] exceeded its time limit");
    assertThat(receipts.get(3).resultNow()).asString().contains("does not mention");
    assertThat(findMessage("hi Laneway").number()).isLessThan(findMessage("last").number());
  }

  @Test
  void receive_failedCommit_failsWithStoreException() {
    diskFull = true;
    CompletableFuture<Receipt> receipt = postMessage(createDirectMessage(ANN, "valid"));
    runUntilIdle();

    assertThat(receipt.exceptionNow()).isInstanceOf(StoreException.class);
  }
}
