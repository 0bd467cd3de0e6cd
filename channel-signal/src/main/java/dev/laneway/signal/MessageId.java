package dev.laneway.signal;

import java.util.Optional;

/** Signal identifies a message by its author and send timestamp. */
record MessageId(String author, long timestamp) {
  static Optional<MessageId> parse(String id) {
    int colonIndex = id.lastIndexOf(':');
    return colonIndex < 0
        ? Optional.empty()
        : Optional.of(
            new MessageId(
                id.substring(0, colonIndex), Long.parseLong(id.substring(colonIndex + 1))));
  }

  String format() {
    return author + ":" + timestamp;
  }
}
