package dev.laneway.fakes.load;

import dev.laneway.fakes.model.ModelCall;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Generates user messages and model responses. Each message has a tag such as {@code m7x}. Each
 * response paragraph starts with a tag such as {@code a12p1of3x}, followed by the tags of the
 * messages that it answers.
 */
final class TaggedMessages {
  static final Pattern MESSAGE_TAG = Pattern.compile("m\\d+x");
  static final Pattern PARAGRAPH_TAG = Pattern.compile("(a\\d+)p(\\d+)of(\\d+)x");
  static final String TOOL_NAME = "no_such_tool";
  static final String STREAM_END = " and the end";

  /**
   * Sized so that one paragraph fits in a chunk and three need several chunks on every platform.
   */
  private static final String FILLER = " word".repeat(300);

  private static final Duration PREVIEW_DELAY = Duration.ofMillis(600);

  private final AtomicInteger answerCount = new AtomicInteger();

  static List<String> findTags(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(MatchResult::group).toList();
  }

  /** Generates a message whose last word selects the model's behaviour. */
  static String generateMessage(String tag, Random random) {
    return switch (random.nextInt(40)) {
      case 0, 1, 2 -> tag + " long";
      case 3, 4, 5 -> tag + " streamed";
      case 6, 7 -> tag + " tool";
      case 8 -> tag + " reject";
      case 9, 10 -> "/queue followup " + tag;
      case 11, 12 -> "/queue collect debounce:50ms " + tag;
      case 13 -> "/queue interrupt " + tag;
      default -> tag;
    };
  }

  void respondToCall(ModelCall call) throws InterruptedException {
    String prompt = call.getLastText();
    int answerId = answerCount.incrementAndGet();
    String tags = String.join(" ", findTags(MESSAGE_TAG, joinUnansweredText(call)));
    Thread.sleep(answerId % 4 * 15L);
    if (prompt.endsWith("reject")) {
      call.sendError(400, "The model declines.");
    } else if (prompt.endsWith("tool")) {
      call.callTool(TOOL_NAME, "{}");
    } else if (prompt.endsWith("streamed")) {
      call.streamText("a%dp1of1x %s".formatted(answerId, tags));
      Thread.sleep(PREVIEW_DELAY);
      call.streamText(STREAM_END).finishResponse();
    } else if (prompt.endsWith("long")) {
      call.sendAnswer(
          IntStream.rangeClosed(1, 3)
              .mapToObj(part -> "a%dp%dof3x %s%s".formatted(answerId, part, tags, FILLER))
              .collect(Collectors.joining("\n\n")));
    } else {
      call.sendAnswer("a%dp1of1x %s".formatted(answerId, tags));
    }
  }

  private static String joinUnansweredText(ModelCall call) {
    var text = new StringBuilder();
    for (ModelCall.RequestMessage turn : call.getMessages()) {
      if (turn.role().equals("user")) {
        text.append(turn.text()).append(' ');
      } else if (PARAGRAPH_TAG.matcher(turn.text()).find()) {
        text.setLength(0);
      }
    }
    return text.toString();
  }
}
