package dev.laneway.pipeline.session;

import dev.laneway.plugin.agent.TokenUsage;

/**
 * Tokens and the model that consumed them.
 *
 * @param model empty if the runtime named none
 */
public record ModelUsage(String model, TokenUsage tokens) {}
