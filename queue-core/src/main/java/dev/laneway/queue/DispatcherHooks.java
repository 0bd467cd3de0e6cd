package dev.laneway.queue;

/** Optional customizations of a {@link Dispatcher}. */
public interface DispatcherHooks<P> {
  /**
   * Returns the key that shares a lane fairly with other keys: a lane is FIFO within a key and
   * round-robin between keys. By default all messages have one key, so a lane is FIFO.
   */
  default Object getFairnessKey(Message<P> message) {
    return "";
  }

  /**
   * Called, in order with the effects, when {@code message} has to wait after it is submitted, and
   * when the reason changes for the first message of a session.
   */
  default void onWait(Message<P> message, WaitReason reason) {}

  /**
   * Returns true to give {@code session} a free permit of {@code lane} for a new run. This lets a
   * caller order a lane across several dispatchers. After false, the permit stays free and the
   * session waits, at the latest until {@link Dispatcher#offerPermit}. It must neither throw nor
   * call the dispatcher.
   */
  default boolean tryAdmit(String session, String lane) {
    return true;
  }
}
