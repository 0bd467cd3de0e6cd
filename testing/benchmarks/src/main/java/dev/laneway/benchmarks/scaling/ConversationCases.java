package dev.laneway.benchmarks.scaling;

import static dev.laneway.benchmarks.scaling.FeatureScaling.measureFeature;
import static dev.laneway.benchmarks.scaling.ScalingFixture.ANSWER;

import com.fasterxml.jackson.databind.JsonNode;
import dev.laneway.fakes.telegram.FakeTelegram;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;

/** Group context, quotes, and the filters and previews of streamed answers. */
record ConversationCases(ScalingFixture fixture) {
  private static final String MENTION = "@" + FakeTelegram.USERNAME + " hello";
  private static final int QUOTE_COUNT = 20;

  static void measureAll(Path launcher) throws Exception {
    try (var fixture = new ScalingFixture(launcher)) {
      fixture.start("{}");
      var cases = new ConversationCases(fixture);
      measureFeature(
          "Group context: messages in one group", 100, (count, _) -> cases.sendContext(1, count));
      measureFeature(
          "Group context: groups with 5 messages", 100, (count, _) -> cases.sendContext(count, 5));
      measureFeature(
          "Quotes: characters, in 20 replies", 20_000, (length, _) -> cases.sendReplies(length));
      measureFeature(
          "Reasoning filter: fragments",
          5000,
          (count, _) ->
              cases.streamRepeatedly(count, "<thi", "nk>a", "</th", "ink>", "b `<", "` <t"));
      measureFeature(
          "NO_REPLY filter: fragments",
          5000,
          (count, _) -> cases.streamRepeatedly(count, "NO", "_RE", "PLY", ".", " N", "\n"));
      measureFeature(
          "Telegram draft: fragments of 10 bytes",
          1500,
          (count, _) -> cases.streamToChat(fixture.allocateId(), count));
      measureFeature(
          "Telegram preview: fragments of 10 bytes",
          1500,
          (count, _) -> cases.streamToChat(-fixture.allocateId(), count));
    }
  }

  private void sendContext(int groupCount, int messageCount) throws InterruptedException {
    fixture.expectInPrompt("remark 0");
    for (int group = 0; group < groupCount; group++) {
      long chat = -fixture.allocateId();
      for (int index = 0; index < messageCount; index++) {
        fixture.sendTelegramMessage(chat, 2 + index % 50, "remark " + index);
      }
      fixture.sendTelegramMessage(chat, 2, MENTION);
    }
    fixture.awaitSends(ANSWER, groupCount);
  }

  private void sendReplies(int quoteLength) throws InterruptedException {
    fixture.expectInPrompt("[a] `b` c");
    for (int index = 0; index < QUOTE_COUNT; index++) {
      long chat = -fixture.allocateId();
      JsonNode original =
          fixture.telegram.createMessage(chat, 3, "[a] `b` c\n".repeat(quoteLength / 10));
      fixture.telegram.deliverMessage(
          fixture.telegram.createMessage(chat, 2, MENTION).set("reply_to_message", original));
      fixture.awaitSends(ANSWER, 1);
    }
  }

  private void streamRepeatedly(int fragmentCount, String... cycle) throws InterruptedException {
    fixture.streamFragments(
        Collections.nCopies(fragmentCount / cycle.length, List.of(cycle)).stream()
            .flatMap(List::stream)
            .toList());
    fixture.runWebTurn("main");
  }

  private void streamToChat(long chat, int fragmentCount) throws InterruptedException {
    // The pauses spread the answer over enough time for it to be displayed while it streams.
    fixture.model.setHandler(call -> {
      for (int index = 0; index < fragmentCount; index++) {
        call.streamText(index % 20 == 0 ? "**end.**\n\n" : "ten bytes ");
        if (index % 10 == 0) {
          Thread.sleep(1);
        }
      }
      call.sendAnswer("\n\n" + ANSWER);
    });
    fixture.sendTelegramMessage(chat, Math.abs(chat), MENTION);
    fixture.awaitSends(ANSWER, 1);
  }
}
