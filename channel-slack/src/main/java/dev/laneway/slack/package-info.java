/**
 * The Slack channel.
 *
 * <pre>
 * SlackSocket or SlackEventsRoute → SlackEventHandler → CatchUp → Inbox
 * SlackApiClient ← SlackSender ← Mrkdwn
 * </pre>
 *
 * <p>The SDK supplies the Socket Mode and methods clients and the request parsers. Bolt's {@code
 * App} is not used because its handlers must block until the acknowledgement: one slow commit would
 * delay all later events or, with a thread pool, reorder a chat's messages.
 */
@NullMarked
package dev.laneway.slack;

import org.jspecify.annotations.NullMarked;
