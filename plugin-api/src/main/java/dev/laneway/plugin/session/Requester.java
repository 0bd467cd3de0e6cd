package dev.laneway.plugin.session;

import static java.util.Objects.requireNonNull;

/**
 * The user on whose behalf an operation is performed.
 *
 * @param id {@code <channel>:<sender id>}, as in {@link MessageStatus#senderId}
 * @param owner true if the user may cancel other senders' messages
 */
public record Requester(String id, boolean owner) {
  public Requester {
    requireNonNull(id, "id must not be null");
  }
}
