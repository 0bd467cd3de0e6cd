package dev.laneway.plugin.channel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The type of chat that a message came from, which determines its access rules and its session. */
public sealed interface Conversation {
  /**
   * A private chat with the sender.
   *
   * @param branch see {@link Room}
   */
  record Direct(@Nullable String branch) implements Conversation {}

  /**
   * A group chat.
   *
   * @param kind the type segment of the session key: {@code group} or {@code channel}
   * @param id the id segment of the session key
   * @param branch the session key suffix of a thread that has its own session, such as {@code
   *     topic:55} or {@code thread:1712.01}
   * @param path the one or two ids that identify it in the configuration; see {@link RoomLayout}
   */
  record Room(String kind, String id, @Nullable String branch, List<String> path)
      implements Conversation {}

  /**
   * A session selected by the client. The channel has already authenticated and authorized the
   * sender, so no access rule applies.
   */
  record Named(String sessionKey) implements Conversation {}
}
