package dev.laneway.store.model;

import java.time.LocalDate;

/**
 * What token usage is attributed to.
 *
 * @param day the UTC date
 * @param model the provider and model, such as {@code openai/gpt-6.1-sol}; empty if the runtime
 *     named none
 */
public record UsageKey(
    LocalDate day, String senderId, String channel, String chat, String agentId, String model) {}
