package dev.laneway.pipeline.session;

import dev.laneway.pipeline.api.Transaction;
import dev.laneway.plugin.Registration;
import dev.laneway.plugin.session.SessionChange;
import dev.laneway.plugin.session.SessionEvent;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes session events to subscribers. */
public final class SessionEventBus {
  private static final Logger log = LoggerFactory.getLogger(SessionEventBus.class);

  private final EventRelay relay;
  private final List<Consumer<SessionEvent>> subscribers = new CopyOnWriteArrayList<>();

  private final List<BiConsumer<String, SessionChange>> changeSubscribers =
      new CopyOnWriteArrayList<>();

  public SessionEventBus(EventRelay relay) {
    this.relay = relay;
  }

  public Registration subscribe(Consumer<SessionEvent> subscriber) {
    subscribers.add(subscriber);
    return () -> subscribers.remove(subscriber);
  }

  /** Publishes {@code event} if {@code transaction} commits. */
  public void publish(Transaction transaction, SessionEvent event) {
    transaction.afterCommit(() -> publishLocally(event));
    relay.relay(transaction, event);
  }

  /** Publishes an event that is not stored, such as a text delta. Thread-safe. */
  public void publishTransient(SessionEvent event) {
    publishLocally(event);
    relay.relayTransient(event);
  }

  /** Publishes {@code event} to this node's subscribers only. */
  public void publishLocally(SessionEvent event) {
    notifySubscribers(subscribers, event.sessionKey(), subscriber -> subscriber.accept(event));
  }

  public Registration subscribeToChanges(BiConsumer<String, SessionChange> subscriber) {
    changeSubscribers.add(subscriber);
    return () -> changeSubscribers.remove(subscriber);
  }

  /** Publishes {@code change} if {@code transaction} commits. */
  public void publishChange(Transaction transaction, String sessionKey, SessionChange change) {
    transaction.afterCommit(() -> publishChangeLocally(sessionKey, change));
    relay.relayChange(transaction, sessionKey, change);
  }

  /** Publishes {@code change} to this node's subscribers only. */
  public void publishChangeLocally(String sessionKey, SessionChange change) {
    notifySubscribers(
        changeSubscribers, sessionKey, subscriber -> subscriber.accept(sessionKey, change));
  }

  private static <T> void notifySubscribers(
      List<T> recipients, String sessionKey, Consumer<T> notification) {
    for (T subscriber : recipients) {
      try {
        notification.accept(subscriber);
      } catch (RuntimeException e) {
        log.error("A subscriber threw an exception on an event of session {}", sessionKey, e);
      }
    }
  }
}
