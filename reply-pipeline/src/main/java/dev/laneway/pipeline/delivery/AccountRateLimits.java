package dev.laneway.pipeline.delivery;

/** The rate limits that the chats of one account share. */
record AccountRateLimits(SendRateLimit sends, UpdateRateLimit edits, UpdateRateLimit drafts) {
  AccountRateLimits() {
    this(new SendRateLimit(), new UpdateRateLimit(), new UpdateRateLimit());
  }
}
