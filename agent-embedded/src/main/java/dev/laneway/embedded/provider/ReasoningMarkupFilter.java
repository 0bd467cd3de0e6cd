package dev.laneway.embedded.provider;

import java.util.Map;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Removes {@link TemplateMarkers} and the blocks that they delimit from one reply's streamed text.
 * Text that may begin a marker is withheld until the next fragment, so no part of a marker reaches
 * a preview. Markers in Markdown code are literal text.
 */
final class ReasoningMarkupFilter {
  private static final int MAX_FENCE_LENGTH = 16;
  private static final String OPENING_PUNCTUATION = "\"'“‘„«「([*_";
  private static final int MAX_OPENING_PUNCTUATION_LENGTH = 4;

  private final StringBuilder pending = new StringBuilder();
  private final StringBuilder visible = new StringBuilder();

  /** The open block's text, if it may be prose that mentions a marker instead of reasoning. */
  private @Nullable StringBuilder restorableText;

  private String blockEnd = "";
  private int emittedLength;
  private int codeDelimiterLength;
  private boolean skipsWhitespace;
  private boolean implicitReasoning;
  private boolean inImplicitBlock;
  private boolean leadingBlock;
  private boolean wrappedAnswer;

  /**
   * Creates the filter of one reply.
   *
   * @param expectsImplicitReasoning true to withhold text until an end marker, for a model whose
   *     chat template emits the start marker itself
   */
  ReasoningMarkupFilter(boolean expectsImplicitReasoning) {
    if (expectsImplicitReasoning) {
      restorableText = new StringBuilder();
      inImplicitBlock = true;
    }
  }

  /** Returns the text that {@code delta} makes visible. */
  String filterDelta(String delta) {
    pending.append(delta);
    consumePending(false);
    return takeNewText();
  }

  /**
   * Ends the reply, and returns the withheld text that is visible.
   *
   * @param isFinished false if the reply was truncated, in which case an unclosed block is
   *     reasoning
   */
  String flushText(boolean isFinished) {
    if (isFinished) {
      cancelImplicitBlock();
    }
    consumePending(true);
    StringBuilder restored = restorableText;
    if (restored != null && isFinished) {
      restored.append(pending);
      pending.setLength(0);
      blockEnd = "";
      restorableText = null;
      visible.append(restored);
    }
    return takeNewText();
  }

  /** Treats the text that is withheld as implicit reasoning as ordinary content instead. */
  void cancelImplicitBlock() {
    if (inImplicitBlock) {
      pending.insert(0, restorableText);
      restorableText = null;
      inImplicitBlock = false;
    }
  }

  /** Returns the reply's text. Unlike the streamed text, it never contains implicit reasoning. */
  String getVisibleText() {
    return visible.toString();
  }

  boolean hasVisibleText() {
    return !visible.isEmpty();
  }

  /** Returns true if the reply ended a reasoning block that it had not started. */
  boolean hasImplicitReasoning() {
    return implicitReasoning;
  }

  /** Returns true while the end of implicit reasoning is expected. */
  boolean isInImplicitBlock() {
    return inImplicitBlock;
  }

  /** Returns true if the reply began with the start marker of a reasoning block. */
  boolean hasLeadingBlock() {
    return leadingBlock;
  }

  private String takeNewText() {
    String text = visible.substring(emittedLength);
    emittedLength = visible.length();
    return text;
  }

  private void consumePending(boolean isLast) {
    String text = pending.toString();
    int index = 0;
    while (index < text.length()) {
      int nextIndex =
          blockEnd.isEmpty() && !inImplicitBlock
              ? consumeVisible(text, index, isLast)
              : consumeHidden(text, index);
      if (nextIndex == index) {
        break;
      }
      index = nextIndex;
    }
    pending.delete(0, index);
  }

  /** Returns the index after the consumed text; {@code index} if more input is needed. */
  private int consumeHidden(String text, int index) {
    if (inImplicitBlock) {
      Matcher matcher = TemplateMarkers.IMPLICIT_END_PATTERN.matcher(text);
      blockEnd = matcher.find(index) ? matcher.group() : "";
    }
    int endIndex = blockEnd.isEmpty() ? -1 : text.indexOf(blockEnd, index);
    if (endIndex < 0) {
      int safeIndex = Math.max(index, text.length() - TemplateMarkers.MAX_END_LENGTH);
      if (restorableText != null) {
        restorableText.append(text, index, safeIndex);
      }
      return safeIndex;
    }
    int nextIndex = endIndex + blockEnd.length();
    implicitReasoning |=
        inImplicitBlock
            && !TemplateMarkers.startsWithReasoningBlock(
                restorableText + text.substring(index, endIndex));
    inImplicitBlock = false;
    blockEnd = "";
    restorableText = null;
    skipsWhitespace = isAtLineStart();
    return nextIndex;
  }

  /** Returns the index after the consumed text; {@code index} if more input is needed. */
  private int consumeVisible(String text, int index, boolean isLast) {
    char character = text.charAt(index);
    if (skipsWhitespace && Character.isWhitespace(character)) {
      return index + 1;
    }
    if (character == '`') {
      return consumeBackticks(text, index, isLast);
    }
    if (codeDelimiterLength == 0
        && (character == '<' || character == '[' || character == '◁' || isAtReplyStart())) {
      int remainingLength = text.length() - index;
      for (Map.Entry<String, String> entry : TemplateMarkers.END_BY_MARKER.entrySet()) {
        String marker = entry.getKey();
        boolean isWord = marker.equals(TemplateMarkers.WORD_MARKER);
        int requiredLength = marker.length() + (isWord ? 1 : 0);
        if (remainingLength >= requiredLength
            && text.startsWith(marker, index)
            && (!isWord || Character.isUpperCase(text.charAt(index + marker.length())))) {
          applyMarker(marker, entry.getValue());
          return index + marker.length();
        }
        if (!isLast
            && remainingLength < requiredLength
            && text.regionMatches(index, marker, 0, remainingLength)) {
          return index;
        }
      }
    }
    if (character == '\n' && codeDelimiterLength < 3) {
      codeDelimiterLength = 0;
    }
    skipsWhitespace = false;
    visible.append(character);
    return index + 1;
  }

  private int consumeBackticks(String text, int index, boolean isLast) {
    int length = 1;
    while (length < MAX_FENCE_LENGTH && text.startsWith("`", index + length)) {
      length++;
    }
    if (index + length == text.length() && length < MAX_FENCE_LENGTH && !isLast) {
      return index;
    }
    if (codeDelimiterLength == 0) {
      codeDelimiterLength = length;
    } else if (length >= codeDelimiterLength) {
      codeDelimiterLength = 0;
    }
    skipsWhitespace = false;
    visible.repeat('`', length);
    return index + length;
  }

  private void applyMarker(String marker, String endMarker) {
    blockEnd = endMarker;
    leadingBlock |= TemplateMarkers.REASONING_BLOCKS.containsKey(marker) && visible.isEmpty();
    if (!endMarker.isEmpty()) {
      boolean mayBeProse = !isAtLineStart() || Character.isLetter(marker.charAt(0));
      restorableText = mayBeProse ? new StringBuilder(marker) : null;
    } else if (marker.equals(TemplateMarkers.ANSWER_START)
        || marker.equals(TemplateMarkers.ANSWER_END)) {
      wrappedAnswer |= leadingBlock && visible.isEmpty();
      if (!wrappedAnswer) {
        skipsWhitespace = false;
        visible.append(marker);
        return;
      }
    } else if (TemplateMarkers.IMPLICIT_ENDS.contains(marker) && !visible.isEmpty()) {
      if (isAtWordStart()) {
        visible.append(marker);
        return;
      }
      visible.setLength(0);
      emittedLength = 0;
      implicitReasoning = true;
    }
    skipsWhitespace = isAtLineStart();
  }

  /** Returns true after a space, or after opening punctuation that follows whitespace. */
  private boolean isAtWordStart() {
    int index = visible.length();
    int minIndex = Math.max(0, index - MAX_OPENING_PUNCTUATION_LENGTH);
    while (index > minIndex && OPENING_PUNCTUATION.indexOf(visible.charAt(index - 1)) >= 0) {
      index--;
    }
    return index == 0
        || visible.charAt(index - 1) == ' '
        || (index < visible.length() && visible.charAt(index - 1) == '\n');
  }

  private boolean isAtLineStart() {
    return isAtReplyStart() || visible.charAt(visible.length() - 1) == '\n';
  }

  private boolean isAtReplyStart() {
    return visible.length() < MAX_FENCE_LENGTH && visible.toString().isBlank();
  }
}
