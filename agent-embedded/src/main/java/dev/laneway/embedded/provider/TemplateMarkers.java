package dev.laneway.embedded.provider;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The markup of open models' chat templates, which a server without a matching parser returns as
 * content. No marker is a prefix of another. One that begins with a letter applies only at the
 * start of a reply.
 */
final class TemplateMarkers {
  /** Granite wraps the answer that follows its reasoning in these markers. */
  static final String ANSWER_START = "<response>";

  static final String ANSWER_END = "</response>";

  /**
   * Starts gpt-oss's reasoning if its special tokens are removed. It applies only before a capital
   * letter.
   */
  static final String WORD_MARKER = "analysis";

  /** The end marker of each reasoning block, by its start marker. */
  static final Map<String, String> REASONING_BLOCKS =
      Map.ofEntries(
          createTagPair("think"),
          createTagPair("thinking"),
          createTagPair("thought"),
          createTagPair("reasoning"),
          createTagPair("seed:think"),
          createTagPair("mm:think"), // MiniMax
          createTagPair("think:opensource"), // Hunyuan
          entry("[THINK]", "[/THINK]"), // Mistral
          entry("◁think▷", "◁/think▷"), // Kimi
          entry("<|open|>think<|sep|>", "<|close|>think<|sep|>"), // Kimi
          entry("<|channel>", "<channel|>"), // Gemma
          entry("<|channel|>analysis", "<|end|>"), // gpt-oss
          entry(WORD_MARKER, "assistantfinal"),
          entry("<|START_THINKING|>", "<|END_THINKING|>"), // Cohere
          entry("<|inner_prefix|>", "<|inner_suffix|>"), // Apertus
          entry("<|think|>", "<|end|>"), // Solar
          entry("to=self<|message|>", "<|eom|>")); // Muse

  /** The markers that end reasoning which the prompt has opened. */
  static final Set<String> IMPLICIT_ENDS =
      Set.of(
          "</think>",
          "</thought>",
          "</seed:think>",
          "</mm:think>",
          "</think:opensource>",
          "[/THINK]",
          "◁/think▷",
          "<|close|>think<|sep|>",
          "<channel|>",
          "<|END_THINKING|>",
          "<|inner_suffix|>",
          "[BEGIN FINAL RESPONSE]"); // Apriel

  static final Pattern IMPLICIT_END_PATTERN =
      Pattern.compile(IMPLICIT_ENDS.stream().map(Pattern::quote).collect(joining("|")));

  private static final Map<String, String> TOOL_CALL_BLOCKS =
      Map.ofEntries(
          createTagPair("tool_call"),
          createTagPair("tool_calls"),
          createTagPair("TOOLCALL"),
          createTagPair("seed:tool_call"),
          createTagPair("minimax:tool_call"),
          createTagPair("tool_calls:opensource"),
          entry("[TOOL_CALLS]", "</s>"),
          entry("<|tool_call>", "<tool_call|>"),
          entry("<|tool_call_start|>", "<|tool_call_end|>"),
          entry("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
          entry("<|open|>tools<|sep|>", "<|close|>tools<|sep|>"),
          entry("<|channel|>commentary to=", "<|call|>"),
          entry("<|START_ACTION|>", "<|END_ACTION|>"),
          entry("<|tools_prefix|>", "<|tools_suffix|>"),
          entry("<｜tool▁calls▁begin｜>", "<｜tool▁calls▁end｜>"));

  private static final List<String> CONTROL_TOKENS =
      List.of(
          ANSWER_START,
          ANSWER_END,
          "<final>",
          "</final>",
          "[END FINAL RESPONSE]",
          "to=user<|message|>",
          "<|start|>assistant",
          "<|begin|>assistant",
          "<|im_start|>assistant",
          "<|channel|>final<|message|>",
          "<|channel|>commentary<|message|>",
          "<|content|>",
          "<|open|>response<|sep|>",
          "<|close|>response<|sep|>",
          "<|close|>message<|sep|>",
          "<|START_RESPONSE|>",
          "<|END_RESPONSE|>",
          "<|START_TEXT|>",
          "<|END_TEXT|>",
          "<|END_OF_TURN_TOKEN|>",
          "<|assistant_end|>",
          "<|end|>",
          "<|return|>",
          "<|im_end|>",
          "<|endoftext|>",
          "<|end_of_text|>",
          "<|end_of_msg|>",
          "<|eot|>",
          "<|eot_id|>",
          "<|eom_id|>",
          "<end_of_turn>",
          "<turn|>",
          "<seed:eos>",
          "<｜end▁of▁sentence｜>");

  /** The end marker of each hidden block, by its start marker. It is empty for a single token. */
  static final Map<String, String> END_BY_MARKER = collectMarkers();

  /** The maximum length of an end marker. */
  static final int MAX_END_LENGTH = 32;

  private TemplateMarkers() {}

  private static Map.Entry<String, String> createTagPair(String tag) {
    return entry("<" + tag + ">", "</" + tag + ">");
  }

  private static Map<String, String> collectMarkers() {
    Map<String, String> markers = new HashMap<>(REASONING_BLOCKS);
    markers.putAll(TOOL_CALL_BLOCKS);
    Stream.concat(IMPLICIT_ENDS.stream(), CONTROL_TOKENS.stream())
        .forEach(token -> markers.put(token, ""));
    return Map.copyOf(markers);
  }

  static boolean containsImplicitEnd(String text) {
    return IMPLICIT_END_PATTERN.matcher(text).find();
  }

  static boolean startsWithReasoningBlock(String text) {
    return REASONING_BLOCKS.keySet().stream().anyMatch(text.stripLeading()::startsWith);
  }
}
