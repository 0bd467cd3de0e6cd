package dev.laneway.plugin.spi;

import dev.laneway.plugin.session.SessionEvent;

/** Observes the committed events of all sessions. It cannot delay or change them. */
@FunctionalInterface
public interface EventListener {
  /**
   * Receives one event at a time, in commit order, and may block until the plugin's timeout.
   * Delivery is at most once: an exception, a full queue or a crash loses the event.
   */
  void onEvent(SessionEvent event) throws Exception;
}
