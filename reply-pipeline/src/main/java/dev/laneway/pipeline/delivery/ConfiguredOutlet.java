package dev.laneway.pipeline.delivery;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.laneway.pipeline.account.StreamingLimits;
import dev.laneway.pipeline.api.settings.AccountConfig;
import dev.laneway.pipeline.api.settings.AccountConfig.Streaming;
import dev.laneway.plugin.channel.ButtonPress;
import dev.laneway.plugin.channel.Capabilities;
import dev.laneway.plugin.channel.Capability;
import dev.laneway.plugin.channel.Chunk;
import dev.laneway.plugin.channel.Outlet;
import dev.laneway.plugin.channel.Rate;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An account's {@link Outlet} combined with its configuration. Thread-safe. The writer thread must
 * not call {@code delegate} or {@link #render}, which run plugin code.
 */
record ConfiguredOutlet(
    Outlet delegate,
    Capabilities capabilities,
    Rate platformAccountRate,
    StreamingLimits streamingLimits,
    AccountConfig config,
    int maxChunks) {
  private static final Logger log = LoggerFactory.getLogger(ConfiguredOutlet.class);
  private static final Rate FALLBACK_CHAT_RATE = new Rate(1, Duration.ofSeconds(1));
  static final Rate UNLIMITED_RATE = new Rate(1, Duration.ZERO);

  boolean hasCapability(Capability capability) {
    return capabilities.has(capability);
  }

  /**
   * Returns the effective mode: {@code PARTIAL} requires edits or drafts, and otherwise becomes
   * {@code OFF}.
   */
  Streaming getStreamingMode() {
    return config.streaming() == Streaming.PARTIAL
            && !hasCapability(Capability.EDITS)
            && streamingLimits.drafts().isEmpty()
        ? Streaming.OFF
        : config.streaming();
  }

  /** Returns true if a stream first tries to display a draft. */
  boolean usesDrafts() {
    return config.streaming() == Streaming.PARTIAL && streamingLimits.drafts().isPresent();
  }

  long getDraftIntervalMillis() {
    return streamingLimits.drafts().map(limits -> limits.interval().toMillis()).orElse(0L);
  }

  Rate getDraftRate() {
    return applyPacing(streamingLimits.drafts().map(StreamingLimits.DraftLimits::rate));
  }

  boolean hasEditRate() {
    return streamingLimits.editRate().isPresent();
  }

  Rate getEditRate() {
    return applyPacing(streamingLimits.editRate());
  }

  private Rate applyPacing(Optional<Rate> platformRate) {
    return platformRate.filter(_ -> config.pacing()).orElse(UNLIMITED_RATE);
  }

  int getTextLimit() {
    int platformLimit = capabilities.textLimit();
    return Math.min(platformLimit, requireNonNullElse(config.textChunkLimit(), platformLimit));
  }

  /**
   * Calls plugin code, so it must not run on the writer thread. Falls back to 1 call per second if
   * that throws.
   */
  Rate readChatRate(String chat) {
    try {
      return requireNonNull(delegate.chatRate(chat), "Outlet.chatRate() returned null");
    } catch (RuntimeException | Error e) {
      log.error("Outlet.chatRate() failed for chat {}; using {}", chat, FALLBACK_CHAT_RATE, e);
      return FALLBACK_CHAT_RATE;
    }
  }

  Rate getAccountRate() {
    return config.pacing() ? platformAccountRate : UNLIMITED_RATE;
  }

  /**
   * Returns {@code messageId} if {@code replyToMode} makes this chunk a native reply, and otherwise
   * null.
   */
  @Nullable String resolveReplyTo(@Nullable String messageId, boolean firstChunk) {
    if (messageId == null || ButtonPress.isPressId(messageId)) {
      return null;
    }
    return switch (config.replyToMode()) {
      case OFF -> null;
      case FIRST -> firstChunk ? messageId : null;
      case ALL -> messageId;
    };
  }

  /**
   * Renders {@code markdown} into chunks. Falls back to plain text if the channel's renderer
   * throws.
   */
  List<Chunk> render(String markdown) {
    return render(markdown, getTextLimit());
  }

  List<Chunk> render(String markdown, int textLimit) {
    if (markdown.isBlank()) {
      return List.of();
    }
    try {
      return List.copyOf(delegate.render(markdown, textLimit));
    } catch (Exception | Error e) {
      log.error("Channel renderer failed; sending the reply as plain text", e);
      return splitPlainText(markdown, textLimit);
    }
  }

  private static List<Chunk> splitPlainText(String text, int textLimit) {
    // The limit may be in UTF-8 bytes, and a code point has at most 4 bytes.
    int codePoints = Math.max(1, textLimit / 4);
    return Pattern.compile("(?s).{1," + codePoints + "}")
        .matcher(text)
        .results()
        .map(match -> Chunk.ofPlain(match.group()))
        .filter(chunk -> !chunk.plain().isBlank())
        .toList();
  }
}
