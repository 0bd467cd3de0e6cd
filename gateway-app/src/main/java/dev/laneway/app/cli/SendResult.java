package dev.laneway.app.cli;

/** The result of {@code laneway send}. The components are JSON fields. */
record SendResult(String sessionKey, String runId, String outcome, String text, String reason) {}
