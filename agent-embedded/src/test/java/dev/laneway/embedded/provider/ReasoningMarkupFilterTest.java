package dev.laneway.embedded.provider;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ReasoningMarkupFilterTest {
  static Stream<Arguments> listCases() {
    return Stream.of(
        Arguments.of("<think>\nplan\n</think>\n\nAnswer", "Answer"),
        Arguments.of("\n<thinking>plan</thinking>A<|im_end|>", "\nA"),
        Arguments.of("A <thought>plan</thought>B", "A B"),
        Arguments.of("[THINK]plan[/THINK][link](url)", "[link](url)"),
        Arguments.of(
            "<|channel|>analysis<|message|>plan<|end|><|start|>assistant<|channel|>final<|message|>A<|return|>",
            "A"),
        Arguments.of("analysisWe plan.assistantfinalA", "A"),
        Arguments.of("analysis of the data", "analysis of the data"),
        Arguments.of("to be, or to=self", "to be, or to=self"),
        Arguments.of(
            "<|channel|>commentary<|message|>A<|end|><|start|>assistant<|channel|>commentary"
                + " to=functions.f<|message|>{}<|call|>",
            "A"),
        Arguments.of("<|channel>thought\nplan<channel|>A<turn|>", "A"),
        Arguments.of(
            "<|START_THINKING|>plan<|END_THINKING|><|START_RESPONSE|>A<|END_RESPONSE|>", "A"),
        Arguments.of("<think>plan</think>\n<response>A</response><|end_of_text|>", "A"),
        Arguments.of("<response> A</response>", "<response> A</response>"),
        Arguments.of("<seed:think>plan</seed:think>A<seed:eos>", "A"),
        Arguments.of("</mm:think>A", "A"),
        Arguments.of("<|think|>plan<|end|><|begin|>assistant<|content|>A<|end|>", "A"),
        Arguments.of(
            " to=self<|message|>plan<|eom|><|start|>assistant to=user<|message|>A<|eot|>", " A"),
        Arguments.of("<think>never closed", ""),
        Arguments.of("Use `<think>` and `</think>`.", "Use `<think>` and `</think>`."),
        Arguments.of(
            "```\n<think>x</think>\n```\n<think>plan</think>A", "```\n<think>x</think>\n```\nA"),
        Arguments.of("The <think> tag is literal.", "The <think> tag is literal."),
        Arguments.of("It ends with \"</think>\".", "It ends with \"</think>\"."),
        Arguments.of("Tags:\n**</think>** (</think>)", "Tags:\n**</think>** (</think>)"),
        Arguments.of("1 < 2 <thi", "1 < 2 <thi"));
  }

  @ParameterizedTest
  @MethodSource("listCases")
  void filterDelta_anyFragmentSize_streamsOnlyVisibleText(String input, String expected) {
    for (int fragmentSize = 1; fragmentSize <= input.length(); fragmentSize++) {
      var filter = new ReasoningMarkupFilter(false);
      var streamed = new StringBuilder();
      for (int start = 0; start < input.length(); start += fragmentSize) {
        streamed.append(
            filter.filterDelta(
                input.substring(start, Math.min(input.length(), start + fragmentSize))));
      }
      assertThat(streamed + filter.flushText(true))
          .isEqualTo(expected)
          .isEqualTo(filter.getVisibleText());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"plan\n", "plan.", "They said \"hi\""})
  void filterDelta_endMarkerWithoutStart_discardsPrecedingText(String reasoning) {
    var filter = new ReasoningMarkupFilter(false);
    filter.filterDelta(reasoning + "</think>\nA");
    assertThat(filter.getVisibleText()).isEqualTo("A");
    assertThat(filter.hasImplicitReasoning()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "plan<|END_THINKING|><|START_TEXT|>A<|END_TEXT|>",
        "plan<|close|>think<|sep|><|open|>response<|sep|>A<|close|>response<|sep|><|close|>message<|sep|>",
        "plan\n[BEGIN FINAL RESPONSE]\nA[END FINAL RESPONSE]<|end|>",
        "plan</mm:think>A",
        "plan</think:opensource>A",
        "plan[/THINK]A"
      })
  void filterDelta_otherTemplateOpensReasoning_showsOnlyAnswer(String input) {
    var expecting = new ReasoningMarkupFilter(true);
    var unprepared = new ReasoningMarkupFilter(false);

    assertThat(
            input
                .chars()
                .mapToObj(Character::toString)
                .map(expecting::filterDelta)
                .collect(joining()))
        .isEqualTo("A");
    assertThat(unprepared.filterDelta(input)).isEqualTo("A");
    assertThat(List.of(expecting, unprepared))
        .allMatch(ReasoningMarkupFilter::hasImplicitReasoning);
  }

  @Test
  void markers_areUnambiguousAndWithinLengthLimit() {
    Set<String> markers = TemplateMarkers.END_BY_MARKER.keySet();
    assertThat(markers)
        .allMatch(
            prefix -> markers.stream().filter(marker -> marker.startsWith(prefix)).count() == 1);
    assertThat(
            Stream.concat(
                TemplateMarkers.END_BY_MARKER.values().stream(),
                TemplateMarkers.IMPLICIT_ENDS.stream()))
        .allMatch(marker -> marker.length() <= TemplateMarkers.MAX_END_LENGTH);
  }

  @Test
  void flushText_expectedImplicitReasoningIsAbsent_returnsWithheldText() {
    var filter = new ReasoningMarkupFilter(true);
    assertThat(filter.filterDelta("A plain answer<|im_end|>")).isEmpty();
    assertThat(filter.flushText(true)).isEqualTo("A plain answer");
    assertThat(filter.hasImplicitReasoning()).isFalse();
  }

  @Test
  void filterDelta_replyStartsWithWordAnalysis_streamsIt() {
    var filter = new ReasoningMarkupFilter(false);

    assertThat(filter.filterDelta("analysis") + filter.filterDelta(" shows"))
        .isEqualTo("analysis shows");
  }
}
