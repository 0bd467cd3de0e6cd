/**
 * The Telegram channel.
 *
 * <pre>
 * UpdatePoller or WebhookReceiver → UpdateHandler → TelegramMessageMapper → Inbox
 * BotApiClient ← TelegramSender ← TelegramHtml
 * </pre>
 */
@NullMarked
package dev.laneway.telegram;

import org.jspecify.annotations.NullMarked;
