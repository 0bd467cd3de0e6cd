package dev.laneway.store.api;

import dev.laneway.store.model.MessageEvent;
import dev.laneway.store.model.StoredMessage;
import java.util.List;

/** The events of messages, by {@linkplain StoredMessage#getGroupNumber group number}. */
public interface MessageEventTable {
  /** A group keeps this many of its latest events of each kind. */
  int MAX_EVENTS_PER_KIND = 16;

  /**
   * Appends {@code event}, unless it is a wait with the cause and detail of the group's latest
   * event.
   */
  void append(long groupNumber, MessageEvent event);

  /** Returns a group's events, oldest first. */
  List<MessageEvent> list(long groupNumber);
}
