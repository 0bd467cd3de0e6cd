package dev.laneway.store.api;

import dev.laneway.plugin.agent.TokenUsage;
import dev.laneway.store.model.UsageKey;
import dev.laneway.store.model.UsageQuery;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/** Token usage, summed for each {@link UsageKey}. */
public interface UsageTable {
  /**
   * The usage of one model in one group.
   *
   * @param group a value for each of {@link UsageQuery#groupBy}; empty where none was recorded
   */
  record Sum(List<String> group, String model, TokenUsage tokens) {}

  void add(UsageKey key, TokenUsage usage);

  TokenUsage getUsage(String senderId, LocalDate day);

  /** Returns what {@code senderId} used in one chat. Its cost does not grow with other chats. */
  TokenUsage getChatUsage(String senderId, String channel, String chat, LocalDate day);

  /** {@linkplain Tables Prefetches} {@link #getUsage}. */
  default void prefetchUsage(String senderId, LocalDate day) {}

  /** Returns the sums in no particular order. Models stay separate, because their prices differ. */
  List<Sum> listSums(UsageQuery query);

  /** Returns the name on the sender's latest stored message. */
  Optional<String> findSenderName(String senderId);
}
