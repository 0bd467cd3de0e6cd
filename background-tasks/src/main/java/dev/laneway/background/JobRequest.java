package dev.laneway.background;

import org.jspecify.annotations.Nullable;

/**
 * The parameters of {@code cron.add}. {@code text} and exactly one of {@code at}, {@code every} and
 * {@code cron} are required.
 *
 * @param session the session that receives the result; without a channel, {@code main} by default
 * @param channel with {@code to}, the chat that receives the result
 */
public record JobRequest(
    String text,
    @Nullable String name,
    @Nullable String at,
    @Nullable String every,
    @Nullable String cron,
    @Nullable String timezone,
    @Nullable String mode,
    @Nullable String agent,
    @Nullable String session,
    @Nullable String channel,
    @Nullable String account,
    @Nullable String to,
    @Nullable String thread) {}
