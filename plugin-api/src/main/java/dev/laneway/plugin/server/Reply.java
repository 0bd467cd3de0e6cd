package dev.laneway.plugin.server;

import java.util.function.Consumer;

/**
 * A method result with a callback for frames that must follow it, such as an event or a second
 * response.
 *
 * @param then runs after the response is enqueued on the connection; it must not block
 */
public record Reply(Object payload, Consumer<Sequel> then) {
  /** Sends a further response to the same request. It is thread-safe. */
  public interface Sequel {
    void respond(Object payload);

    void fail(MethodException error);
  }
}
