package dev.laneway.fakes.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/**
 * Bills Messages API requests by Anthropic's prompt caching rules, for requests that arrive within
 * the five-minute TTL. Text is counted at four bytes per token. Thread-safe.
 *
 * <p>A prefix consists of tools, system blocks and message blocks, in that order. It is written
 * only at a breakpoint, and found only within 20 blocks before one. The presence of images is part
 * of the key of every message block.
 */
public final class AnthropicPromptCache {
  private static final double READ_PRICE = 0.1;
  private static final double WRITE_PRICE = 1.25;
  private static final int LOOKBACK_BLOCKS = 20;
  private static final int MIN_CACHED_TOKENS = 1024;
  private static final int TOKENS_PER_IMAGE = 1600;

  private final Set<UUID> cachedPrefixes = new HashSet<>();
  private long inputTokens;
  private double billedTokens;

  /** The request up to and including one block. */
  private record Prefix(UUID hash, long tokenCount, boolean isBreakpoint) {}

  public synchronized void billRequest(JsonNode body) {
    List<Prefix> prefixes = listPrefixes(body);
    long readTokens = 0;
    long cachedTokens = 0;
    List<UUID> writtenPrefixes = new ArrayList<>();
    for (int i = 0; i < prefixes.size(); i++) {
      Prefix prefix = prefixes.get(i);
      boolean isAutomaticBreakpoint = i == prefixes.size() - 1 && body.has("cache_control");
      if ((prefix.isBreakpoint() || isAutomaticBreakpoint)
          && prefix.tokenCount() >= MIN_CACHED_TOKENS) {
        for (Prefix earlier : prefixes.subList(Math.max(0, i + 1 - LOOKBACK_BLOCKS), i + 1)) {
          if (cachedPrefixes.contains(earlier.hash())) {
            readTokens = Math.max(readTokens, earlier.tokenCount());
          }
        }
        cachedTokens = prefix.tokenCount();
        writtenPrefixes.add(prefix.hash());
      }
    }
    cachedPrefixes.addAll(writtenPrefixes);
    long requestTokens = prefixes.getLast().tokenCount();
    inputTokens += requestTokens;
    billedTokens +=
        readTokens * READ_PRICE
            + (cachedTokens - readTokens) * WRITE_PRICE
            + (requestTokens - cachedTokens);
  }

  /** Returns the input tokens of all requests, which is their cost without caching. */
  public synchronized long getInputTokens() {
    return inputTokens;
  }

  /** Returns the cost of all requests, in tokens at the base input price. */
  public synchronized double getBilledTokens() {
    return billedTokens;
  }

  private static List<Prefix> listPrefixes(JsonNode body) {
    List<Prefix> prefixes = new ArrayList<>();
    body.path("tools").forEach(tool -> appendBlock(prefixes, "tool", tool));
    body.path("system").forEach(block -> appendBlock(prefixes, "system", block));
    boolean hasImages = body.path("messages").findValue("media_type") != null;
    for (JsonNode message : body.path("messages")) {
      message
          .path("content")
          .forEach(
              block -> appendBlock(prefixes, message.path("role").asText() + hasImages, block));
    }
    return prefixes;
  }

  private static void appendBlock(List<Prefix> prefixes, String context, JsonNode block) {
    ObjectNode content = block.deepCopy();
    boolean isBreakpoint = content.remove("cache_control") != null;
    Prefix previous =
        prefixes.isEmpty() ? new Prefix(new UUID(0, 0), 0, false) : prefixes.getLast();
    long tokenCount =
        content.path("type").asText().equals("image")
            ? TOKENS_PER_IMAGE
            : content.toString().getBytes(StandardCharsets.UTF_8).length / 4;
    prefixes.add(
        new Prefix(
            UUID.nameUUIDFromBytes(
                (previous.hash() + context + content).getBytes(StandardCharsets.UTF_8)),
            previous.tokenCount() + tokenCount,
            isBreakpoint));
  }
}
