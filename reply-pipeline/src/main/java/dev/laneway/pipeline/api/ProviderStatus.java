package dev.laneway.pipeline.api;

import java.time.Instant;

/**
 * A provider whose calls have failed since its last success.
 *
 * @param provider the provider and model, such as {@code openai/gpt-6.1-sol}
 * @param since when the first of those calls failed
 * @param failureCount the number of those calls
 */
public record ProviderStatus(String provider, Instant since, int failureCount, String lastError) {}
