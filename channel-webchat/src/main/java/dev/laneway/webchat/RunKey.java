package dev.laneway.webchat;

import dev.laneway.plugin.session.MessageStatus;

/** Identifies a run. Clients choose run ids, so an id is unique only within its session. */
record RunKey(String sessionKey, String runId) {
  static RunKey of(MessageStatus status) {
    return new RunKey(status.sessionKey(), status.id());
  }
}
