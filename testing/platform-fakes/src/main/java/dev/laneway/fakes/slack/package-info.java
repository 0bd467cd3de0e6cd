/** A fake of Slack's Web API, Socket Mode and Events API. The entry point is {@link FakeSlack}. */
@NullMarked
package dev.laneway.fakes.slack;

import org.jspecify.annotations.NullMarked;
