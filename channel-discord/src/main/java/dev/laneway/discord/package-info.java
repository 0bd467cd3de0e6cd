/**
 * The Discord channel.
 *
 * <pre>
 * DiscordGatewayConnection → DiscordEventHandler → CatchUp → Inbox
 *                                 DiscordHistory ↗
 * DiscordRestClient ← DiscordSender ← DiscordMarkup
 * </pre>
 */
@NullMarked
package dev.laneway.discord;

import org.jspecify.annotations.NullMarked;
