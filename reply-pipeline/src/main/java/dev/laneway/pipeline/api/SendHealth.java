package dev.laneway.pipeline.api;

import dev.laneway.store.model.AccountId;
import java.time.Instant;

/**
 * An account whose sends are failing.
 *
 * @param since when the oldest failing row was queued
 * @param lastError the error of the latest failed attempt
 * @param waitingRowCount the number of the account's unsent rows
 */
public record SendHealth(
    AccountId account, Instant since, String lastError, long waitingRowCount) {}
